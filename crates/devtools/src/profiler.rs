//! Where a game's time goes: to which phase of the engine, and within that to which chain of calls.
//!
//! The clock is read whenever a call begins or ends. That makes a very short function seem slower than it is.

mod trace_file;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use hashbrown::HashMap;
use runewheel_game::{Inspection, Observation, Observer, Phase, RunningGame};
use runewheel_lang::PRELUDE_NAME;
use runewheel_session::InteractiveSession;
use runewheel_vm::{FunctionId, Probe, Probes};

/// Tells the time since some fixed moment.
pub type Clock = fn() -> Duration;

/// The deepest chain of calls that is told apart. What lies deeper counts as part of the last.
const DEEPEST: usize = 64;
/// The most costs that are kept. Past that, ticks are joined in pairs.
const MOST_COSTS: usize = 200_000;

/// A phase, or a function as it is called from another node.
struct Node {
    name: String,
    parent: Option<usize>,
}

/// What a node has taken, apart from its children.
#[derive(Clone, Copy, Default)]
struct Cost {
    time: Duration,
    calls: u64,
}

/// Some ticks in a row, with the frames that were drawn in that time.
struct Period {
    ticks: [u64; 2],
    /// The cost of each node that has had any, in the order of the nodes.
    costs: Vec<(usize, Cost)>,
}

/// The tree of calls, and what each has cost since the last tick ended.
struct CallTree {
    clock: Clock,
    /// A node comes after its parent.
    nodes: Vec<Node>,
    costs: Vec<Cost>,
    by_name: HashMap<(Option<usize>, String), usize>,
    /// The nodes of the present program's functions, which spares looking at their names.
    by_function: HashMap<(usize, FunctionId), usize>,
    /// The node of the phase, and then those of the running calls.
    stack: Vec<usize>,
    last_time: Duration,
}

impl CallTree {
    fn node(&mut self, parent: Option<usize>, name: &str) -> usize {
        *self.by_name.entry((parent, name.into())).or_insert_with(|| {
            self.nodes.push(Node { name: name.into(), parent });
            self.costs.push(Cost::default());
            self.nodes.len() - 1
        })
    }

    /// Makes the stack that of the outermost `depth` of the running calls.
    fn descend(&mut self, depth: usize, game: &Inspection<'_>) {
        self.stack.truncate(1 + depth);
        while let Some(&parent) = self.stack.last().filter(|_| self.stack.len() <= depth.min(DEEPEST)) {
            let (function, module) = (game.function(self.stack.len() - 1), game.program().module());
            let node = self.by_function.get(&(parent, function)).copied().unwrap_or_else(|| {
                // A default's value and the prelude's private functions count as their caller.
                let (name, file) = (&module.functions[function.index()].name, game.program().span(function).file);
                let is_inner =
                    name.starts_with("default ") || (name.contains('@') && module.files[file.index()] == PRELUDE_NAME);
                let node = if is_inner { parent } else { self.node(Some(parent), name) };
                self.by_function.insert((parent, function), node);
                node
            });
            self.stack.push(node);
        }
    }
}

impl Observer for CallTree {
    fn observe(&mut self, observation: Observation, game: &mut Inspection<'_>) {
        let now = (self.clock)();
        let time = now.saturating_sub(std::mem::replace(&mut self.last_time, now));
        self.stack.last().into_iter().for_each(|&node| self.costs[node].time += time);
        let depth = game.depth();
        match observation {
            Observation::Phase(Phase::Idle) => return self.stack.clear(),
            Observation::Phase(phase) => self.stack = vec![self.node(None, phase.name())],
            Observation::Probe(Probe::Enter | Probe::Resume) => {
                self.stack.truncate(depth);
                self.descend(depth, game);
            }
            Observation::Probe(Probe::Leave) => return self.descend(depth - 1, game),
            Observation::Probe(_) => return self.descend(game.outer_depth(), game),
        }
        let is_own = depth <= DEEPEST && !matches!(self.stack[..], [.., caller, called] if caller == called);
        self.stack.last().filter(|_| is_own).into_iter().for_each(|&node| self.costs[node].calls += 1);
    }
}

/// What a phase or a function takes in a tick, on average.
pub(crate) struct Share {
    pub(crate) name: String,
    /// The time with that of all that it calls.
    pub(crate) total: Duration,
    pub(crate) own: Duration,
    pub(crate) calls: f64,
}

/// Times a game.
pub struct Profiler {
    tree: Rc<RefCell<CallTree>>,
    periods: Vec<Period>,
    /// How many costs the periods have in all.
    kept: usize,
    /// How many ticks make a period.
    ticks_in_a_period: u64,
    /// The ticks since the last period ended.
    ticks: u64,
    /// Whether the whole run is timed, and not only while someone looks.
    is_always_on: bool,
    /// The session's progress when it was last followed, while it is being timed.
    progress: Option<u64>,
}

impl Profiler {
    /// A profiler that has timed nothing.
    pub fn new(clock: Clock, is_always_on: bool) -> Self {
        let (by_name, by_function) = (HashMap::new(), HashMap::new());
        let tree =
            CallTree { clock, nodes: vec![], costs: vec![], by_name, by_function, stack: vec![], last_time: clock() };
        Self {
            tree: Rc::new(tree.into()),
            periods: Vec::new(),
            kept: 0,
            ticks_in_a_period: 1,
            ticks: 0,
            is_always_on,
            progress: None,
        }
    }

    /// Times a session for as long as that `is_wanted`. It is called before the first update, and after each.
    pub fn follow(&mut self, interactive: &mut InteractiveSession, is_wanted: bool) {
        let (session, is_on) = (&mut interactive.session, is_wanted || self.is_always_on);
        let before = std::mem::replace(&mut self.progress, is_on.then(|| session.progress()));
        if before.is_some_and(|it| Some(it + 1) == self.progress) {
            self.end_tick(session.game.tick());
        } else if before != self.progress || interactive.is_paused {
            // Rewinding, and drawing a game that stands still, are no part of a tick.
            self.tree.borrow_mut().costs.fill(Cost::default());
        }
        if is_on || before.is_some() {
            self.attach(&mut session.game, is_on);
            self.attach(session.shown(), is_on);
        }
    }

    /// Starts or stops timing a game. An edit gives a game another program, and so stops that too.
    fn attach(&self, game: &mut RunningGame, is_on: bool) {
        if game.is_instrumented() != is_on {
            self.tree.borrow_mut().by_function.clear();
            game.run_on(is_on.then(|| game.cartridge().instrument(Probes::Calls, &[]).ok()).flatten());
        }
        game.set_observer(is_on.then(|| Rc::clone(&self.tree) as _));
    }

    /// Adds a phase that has been timed outside the game, as a window's rendering is.
    pub fn add_phase(&self, name: &str, time: Duration) {
        let tree = &mut *self.tree.borrow_mut();
        let node = tree.node(None, name);
        tree.costs[node] = Cost { time: tree.costs[node].time + time, calls: tree.costs[node].calls + 1 };
    }

    fn end_tick(&mut self, tick: u64) {
        self.ticks += 1;
        if self.ticks < self.ticks_in_a_period {
            return;
        }
        let tree = &mut *self.tree.borrow_mut();
        let costs =
            tree.costs.iter_mut().map(std::mem::take).enumerate().filter(|it| it.1.calls > 0 || !it.1.time.is_zero());
        let period = Period {
            ticks: [(tick + 1).saturating_sub(std::mem::take(&mut self.ticks)), tick],
            costs: costs.collect(),
        };
        self.kept += period.costs.len();
        self.periods.push(period);
        if self.kept > MOST_COSTS && !self.is_always_on {
            self.kept -= self.periods.drain(..self.periods.len() / 2).map(|it| it.costs.len()).sum::<usize>();
        } else if self.kept > MOST_COSTS {
            self.periods = self.periods.chunks(2).map(|pair| join(pair, tree.nodes.len())).collect();
            (self.kept, self.ticks_in_a_period) =
                (self.periods.iter().map(|it| it.costs.len()).sum(), 2 * self.ticks_in_a_period);
        }
    }

    /// What each phase has taken in the last few ticks, and each function. The costliest come first.
    pub(crate) fn recent(&self, ticks: u64) -> [Vec<Share>; 2] {
        let (tree, count) = (self.tree.borrow(), ticks.div_ceil(self.ticks_in_a_period) as usize);
        let periods = &self.periods[self.periods.len().saturating_sub(count)..];
        let ticks = (periods.len() as u64 * self.ticks_in_a_period).max(1) as u32;
        let mut shares = HashMap::<(bool, &str), Share>::new();
        for (node, cost) in join(periods, tree.nodes.len()).costs {
            let chain =
                Vec::from_iter(std::iter::successors(Some(&tree.nodes[node]), |it| Some(&tree.nodes[it.parent?])));
            // A function that calls itself counts once.
            for (at, Node { name, parent }) in
                chain.iter().enumerate().filter(|(at, it)| chain[..*at].iter().all(|inner| inner.name != it.name))
            {
                let new = || Share { name: name.clone(), total: Duration::ZERO, own: Duration::ZERO, calls: 0.0 };
                let share = shares.entry((parent.is_some(), name)).or_insert_with(new);
                share.total += cost.time / ticks;
                if at == 0 {
                    (share.own, share.calls) =
                        (share.own + cost.time / ticks, share.calls + cost.calls as f64 / f64::from(ticks));
                }
            }
        }
        let mut lists = [Vec::new(), Vec::new()];
        shares.into_iter().for_each(|((is_function, _), share)| lists[usize::from(is_function)].push(share));
        lists.iter_mut().for_each(|list| list.sort_by(|a, b| (b.total, &a.name).cmp(&(a.total, &b.name))));
        lists
    }
}

/// Some periods in a row as one.
fn join(periods: &[Period], nodes: usize) -> Period {
    let mut sums = vec![None::<Cost>; nodes];
    for &(node, Cost { time, calls }) in periods.iter().flat_map(|period| &period.costs) {
        let sum = sums[node].get_or_insert_default();
        *sum = Cost { time: sum.time + time, calls: sum.calls + calls };
    }
    let ticks = [periods.first().map_or(0, |it| it.ticks[0]), periods.last().map_or(0, |it| it.ticks[1])];
    Period { ticks, costs: sums.into_iter().enumerate().filter_map(|(node, sum)| Some((node, sum?))).collect() }
}
