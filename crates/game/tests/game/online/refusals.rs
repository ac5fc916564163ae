//! Clients that a server turns away or drops.

use super::*;

#[test]
fn another_game_is_refused_with_the_difference() {
    for (other, difference) in [
        (
            game("").edited("players = 3", "id = 'Pond'\nplayers = 3"),
            r#"the match is of the game "Runewheel", and this is "Pond""#,
        ),
        (game("").edited("players = 3", "version = '2'\nplayers = 3"), r#"version "", and this is "2""#),
        (
            game("").with_mod("hats", "version = '1.1'", "", ""),
            r#"the match has no mods, and this game has the mods ["hats 1.1"]"#,
        ),
        (game("cheat: int"), "the scripts"),
        (game("").edited("pawn.Pawn", "cheat = {}\npawn.Pawn"), "breeds"),
    ] {
        let mut it = Match::of(game(""), 0);
        let client = &it.join_as(&other, SessionOptions::default(), "", Guest::default()).updates(30).clients[0];
        assert_has(client.play.failure.as_deref().unwrap(), &["cannot join the match", difference]);
    }
}

/// A client that says whatever it is given, as the messages of one stream.
struct Rogue {
    link: Box<dyn Link>,
    offset: u64,
}

impl Rogue {
    fn say_bytes(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(16_000) {
            self.link.send(&Format::encode(&(0u64, self.offset, piece)));
            self.offset += piece.len() as u64;
        }
    }

    fn say(&mut self, message: &[u8]) {
        self.say_bytes(&Format::encode(&message));
    }

    fn input(&mut self, position: u64, events: Vec<SavedEvent>) {
        self.say(&Format::encode(&(3u8, position, events)));
    }

    /// Connects and greets as an honest client of some engine does.
    fn enter(it: &mut Match, engine: &str) -> Self {
        let mut this = Self { link: it.wires.connect(&it.server.invitation(&it.room)), offset: 0 };
        let (hashes, none) = (it.game().cartridge().hashes(), [0u8; 0].as_slice());
        this.say(&Format::encode(&(0u8, engine)));
        this.say(&Format::encode(&(
            1u8,
            ("Runewheel", "", none, hashes),
            it.wires.secret(),
            "rogue",
            false,
            None::<u8>,
            none,
        )));
        it.updates(10);
        this.say(&[2]);
        it.updates(10);
        this
    }
}

#[test]
fn a_client_that_misbehaves_is_dropped_alone() {
    let value = || Box::new(DataChange::Value(Default::default(), None).into());
    let load = || Format::encode(&(6u8, ("", "a"), [0u8; 0].as_slice()));
    type Deed<'a> = &'a dyn Fn(&mut Rogue);
    let deeds: [(Deed, &str); 13] = [
        (&|it| it.input(0, vec![SavedEvent::Player(3), SavedEvent::Action(0, true)]), "not its own"),
        (&|it| it.input(0, vec![SavedEvent::Data(value())]), "not its own"),
        (
            &|it| it.input(0, vec![SavedEvent::Data(Box::new(DataChange::Slot(Default::default(), None).into()))]),
            "not its own",
        ),
        (&|it| it.input(0, vec![SavedEvent::Clock(1, 0)]), "not its own"),
        (&|it| it.input(0, vec![SavedEvent::Action(u32::MAX, true)]), "an action or a player that the game lacks"),
        (&|it| it.input(u64::MAX, vec![]), "far ahead"),
        (&|it| it.input(0, vec![SavedEvent::Mouse([1, 1]); 5000]), "too much input"),
        (&|it| it.say(&load()), "out of turn"),
        (&|it| it.say(&[200]), "cannot be decoded"),
        (&|it| it.say_bytes(&Format::encode(&1_000_000u32)), "too large"),
        (&|it| it.link.send(&[255; 40]), "cannot be decoded"),
        (&|it| (0..20_000).for_each(|_| it.say(&[4, 0])), "it sent too much"),
        (&|_| {}, "did not answer for 10 s"),
    ];
    let mut it = Match::of(game(""), 1);
    for (deed, cause) in deeds {
        let mut rogue = Rogue::enter(&mut it, "1.0");
        assert_eq!(it.numbers(), [1, 2]);
        deed(&mut rogue);
        assert_eq!(it.updates(if cause.contains("10 s") { 620 } else { 40 }).numbers(), [1], "{cause}");
        assert_has(&format!("{:?}", it.said.0.borrow().last()), &["player 2 is gone", cause]);
    }
    Rogue::enter(&mut it, "0.9");
    assert_has(&format!("{:?}", it.said.0.borrow().last()), &["engine is Runewheel 1.0, and this is 0.9"]);
    it.assert_agreement();
}
