//! Which closure of an edited declaration is which.
//!
//! A closure's line has three parts: the word for what it is given to, its label, and its own tokens. So
//! `add("Heal", || heal(5))` is `add 'Heal || heal ( 5 )`. Running another button's code is worse than asking the game's
//! maker, so a closure whose label and body have both changed is gone.

use hashbrown::HashMap;
use runewheel_vm::{CompactSort, inserted};

use super::{Line, WaitMap, text_of};
use crate::lex::{Kind, Token};

/// The word of a closure that is given to nothing with a name, or that has no label.
const NOTHING: &str = "_";
/// The most tokens on each side of a closure that are searched for its label.
const FURTHEST: usize = 400;
/// The most closures that are each compared with the others, and the most bytes of each that count.
const MOST_RIVALS: usize = 32;
const MOST_COMPARED: usize = 400;
/// How much more alike than any other pair two closures must be to be taken for one.
const MARGIN: f64 = 0.05;

fn symbol<'a>(token: &Token<'a>) -> &'a str {
    if token.kind == Kind::Symbol { token.text } else { "" }
}

/// The positions that are in no further brackets, up to and with the bracket that is around them all.
fn level<'a>(
    tokens: &'a [Token<'_>],
    positions: impl Iterator<Item = usize> + 'a,
    [inwards, outwards]: [[&'a str; 3]; 2],
) -> Vec<usize> {
    let (mut depth, mut found) = (0, Vec::new());
    for at in positions.take(FURTHEST) {
        found.extend((depth == 0).then_some(at));
        match symbol(&tokens[at]) {
            it if inwards.contains(&it) => depth += 1,
            it if outwards.contains(&it) && depth == 0 => break,
            it if outwards.contains(&it) => depth -= 1,
            _ => {}
        }
    }
    found
}

/// The line of the closure that takes up `own` of the `tokens`.
pub(crate) fn closure_text(tokens: &[Token<'_>], own: std::ops::Range<usize>) -> String {
    const BRACKETS: [[&str; 3]; 2] = [["(", "[", "{"], [")", "]", "}"]];
    let before = level(tokens, (1..own.start).rev(), [BRACKETS[1], BRACKETS[0]]);
    let open = before.last().copied().filter(|&at| BRACKETS[0].contains(&symbol(&tokens[at])));
    let (last, bracket) = (own.start - 1, open.map_or("", |at| symbol(&tokens[at])));
    let is_name = |at: &usize| tokens[*at].kind == Kind::Name;
    let is_label = |at: &usize| {
        tokens[*at].kind == Kind::Text || (is_name(at) && tokens[*at].text.starts_with(char::is_uppercase))
    };
    let is_field = symbol(&tokens[last]) == ":" && is_name(&(last - 1)) && !is_label(&(last - 1));

    let taker = match (symbol(&tokens[last]), open) {
        ("=" | ":", _) => Some(last - 1),
        (_, Some(open)) if bracket == "(" => Some(open - 1),
        (_, Some(open)) if bracket == "[" => open.checked_sub(2),
        _ => None,
    };
    let label = if is_field || (bracket == "(" && symbol(&tokens[last]) != "=") {
        // The first string or variant beside it, among the same arguments or fields.
        let after = level(tokens, own.end..tokens.len(), BRACKETS);
        let is_closure = |at: &usize| matches!(symbol(&tokens[*at]), "|" | "||");
        let earlier = before.into_iter().rev().take_while(|it| !is_closure(it));
        earlier.chain(after.into_iter().take_while(|it| !is_closure(it))).find(is_label)
    } else if matches!(symbol(&tokens[last]), "=>" | ":" | "=") {
        // The arm's pattern, or the key that it is put under.
        let ends = |at: &usize| tokens[at + 1].starts_line || matches!(symbol(&tokens[*at]), "," | ";" | "{");
        (last.saturating_sub(8)..last).rev().take_while(|it| !ends(it)).find(is_label)
    } else {
        None
    };
    let word = |at: Option<usize>| at.map_or(NOTHING.into(), |at| text_of(&tokens[at..=at]).replace(' ', ""));
    format!("{} {} {}", word(taker.filter(|it| is_name(it) && !is_label(it))), word(label), text_of(&tokens[own]))
}

/// A closure as it is compared.
struct Closure<'a> {
    site: usize,
    /// What the closure is given to, and its label.
    role: [&'a str; 2],
    body: &'a str,
    /// The body without its numbers, which is what rebalancing leaves as it was.
    shape: String,
}

/// The closures of two versions of a declaration that have yet to be paired.
struct Pairing<'a> {
    sides: [Vec<Closure<'a>>; 2],
    /// The new site of each old one.
    found: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    /// Groups the closures of both sides by a key, and takes the pairs that `pair` makes of each group.
    fn round<K: Eq + std::hash::Hash>(
        &mut self,
        key: impl Fn(usize, &Closure<'a>) -> K,
        pair: impl Fn(&[&Closure<'a>], &[&Closure<'a>]) -> Vec<(usize, usize)>,
    ) {
        let mut groups = HashMap::<_, [Vec<_>; 2]>::new();
        for (side, closures) in self.sides.iter().enumerate() {
            closures.iter().for_each(|it| groups.entry(key(side, it)).or_default()[side].push(it));
        }
        let mut taken = hashbrown::HashSet::new();
        for (old, new) in groups.values().flat_map(|[old, new]| pair(old, new)) {
            self.found[old] = Some(new);
            taken.insert(new);
        }
        drop(groups);
        self.sides[0].retain(|it| self.found[it.site].is_none());
        self.sides[1].retain(|it| !taken.contains(&it.site));
    }
}

fn in_order(old: &[&Closure<'_>], new: &[&Closure<'_>]) -> Vec<(usize, usize)> {
    old.iter().zip(new).filter(|_| old.len() == new.len()).map(|(old, new)| (old.site, new.site)).collect()
}

/// The pairs in which each is clearly the most like the other.
fn most_alike(old: &[&Closure<'_>], new: &[&Closure<'_>]) -> Vec<(usize, usize)> {
    if old.len().max(new.len()) > MOST_RIVALS {
        return Vec::new();
    }
    let start = |it: &Closure<'_>| it.body[..it.body.floor_char_boundary(MOST_COMPARED)].to_owned();
    let row =
        |one: &&Closure<'_>| Vec::from_iter(new.iter().map(|other| strsim::sorensen_dice(&start(one), &start(other))));
    let likeness = Vec::from_iter(old.iter().map(row));
    let pairs = || (0..old.len()).flat_map(|i| (0..new.len()).map(move |j| (i, j)));
    let is_clear = |&(i, j): &(usize, usize)| {
        let rivals = (0..old.len()).map(|it| (it, j)).chain((0..new.len()).map(|it| (i, it)));
        rivals.filter(|&it| it != (i, j)).all(|(x, y)| likeness[x][y] + MARGIN <= likeness[i][j])
    };
    pairs().filter(is_clear).map(|(i, j)| (old[i].site, new[j].site)).collect()
}

impl WaitMap {
    /// The closures of one declaration, each with its number and its line.
    pub fn of_closures(mut closures: Vec<(u32, &str)>) -> Self {
        closures.compact_sort();
        let mut sites = vec![u32::MAX; closures.last().map_or(0, |&(number, _)| number as usize)];
        (0..).zip(&closures).for_each(|(line, &(number, _))| sites[number as usize - 1] = line);
        Self { lines: closures.iter().map(|&(_, text)| Line(0, text.into())).collect(), sites }
    }

    /// The line of each closure of a [list](Self::of_closures) by its number, or an empty one where there is none.
    pub fn closure_texts(&self) -> Vec<String> {
        (0..self.sites()).map(|site| self.line_of(site).map_or("", |line| self.lines[line].text()).into()).collect()
    }

    /// The tokens of the closure at a site, without what it is given to.
    pub fn closure_body(&self, site: usize) -> Option<&str> {
        self.lines[self.line_of(site)?].text().splitn(3, ' ').nth(2)
    }

    fn closures(&self) -> Vec<Closure<'_>> {
        let mut seen = hashbrown::HashSet::new();
        let sites =
            (0..self.sites()).filter_map(|site| Some((site, self.line_of(site).filter(|&it| seen.insert(it))?)));
        let closures = sites.filter_map(|(site, line)| {
            let (mut words, body) = (self.lines[line].words(), self.closure_body(site)?);
            let shape = body.replace(|it: char| it.is_ascii_digit() || it == '.', "");
            Some(Closure { site, role: [words.next()?, words.next()?], body, shape })
        });
        closures.collect()
    }

    /// For each closure of a [list](Self::of_closures), its site in the list of the same declaration after an edit.
    pub fn closure_counterparts(&self, new: &Self) -> Vec<Option<usize>> {
        let mut pairing = Pairing { sides: [self.closures(), new.closures()], found: vec![None; self.sites()] };
        pairing.round(
            |_, it| it.role,
            |old, new| if matches!(old, [only] if only.role[1] != NOTHING) { in_order(old, new) } else { Vec::new() },
        );
        // Where the numbers have changed, a body that is still there may be another closure's now.
        pairing.round(
            |_, it| (it.role, it.shape.clone()),
            |old, new| {
                let bodies = |side: &[&Closure<'_>]| {
                    inserted::<_, std::collections::BTreeSet<_>>(side.iter().map(|it| it.body.to_owned()))
                };
                if bodies(old) == bodies(new) { Vec::new() } else { in_order(old, new) }
            },
        );
        // Closures with the very same text do the same, so any of them will do.
        pairing.round(
            |_, it| it.body,
            |old, new| {
                old.iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((it.site, new.get(at).or(new.last())?.site)))
                    .collect()
            },
        );
        pairing.round(|_, it| (it.role, it.shape.clone()), in_order);

        // What is left may have been rewritten where it stood: after as many of the closures that have been paired.
        let olds = Vec::from_iter((0..self.sites()).filter(|&site| pairing.found[site].is_some()));
        let mut news = Vec::from_iter(pairing.found.iter().copied().flatten());
        news.compact_sort();
        pairing.round(|side, it| (it.role, [&olds, &news][side].partition_point(|&site| site < it.site)), most_alike);
        pairing.found
    }
}
