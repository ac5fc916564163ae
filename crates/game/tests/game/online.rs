//! Matches between a server and its clients, over a simulated network.

mod player_data;
mod refusals;

use std::rc::Rc;
use std::time::Duration;

use runewheel_content::Key;
use runewheel_game::wire::SavedEvent;
use runewheel_game::{ConnectionState, RunningGame};
use runewheel_session::{
    Guest, InputFile, InteractiveSession, Link, NEW_ROOM, Network, OnlinePlay, Recording, RoomOptions, Server, Session,
    SessionOptions, Start, Timings,
};
use runewheel_vm::Format;
use runewheel_world::{DataChange, InputEvent, PlayerId, Rng};

use crate::network::Wires;
use crate::session::Disk;
use crate::{Files, Reports, assert_has, files, shipped, texts};

const MANIFEST: &str =
    "players = 3\nstart = ['main']\n[online]\nvalues = ['best']\n[input]\nfire = 'Space'\nright = 'Right'";

/// A game whose `Main` has these members, and in which each player has a pawn that `right` moves.
fn game(members: &str) -> Files {
    let script = format!(
        r#"component Pawn {{
            player: Player
            on tick {{ actor.pos.x += player.strength("right") }}
            on left(gone: Player) {{ if gone == player {{ actor.destroy() }} }}
            on draw {{ draw_text("{{player}} at {{actor.pos.x:.1}}", vec2(0, 0)) }}
        }}
        component Main {{
            on joined(player: Player) {{ spawn("pawn", vec2(0, 0), Pawn {{ player }}) }}
            {members}
        }}"#
    );
    files(MANIFEST, "main.Main = {}\npawn.Pawn = {}", &script)
}

struct Client {
    play: InteractiveSession,
    said: Reports,
    is_over: bool,
    /// Whether the client gets no updates, as in a tab that has been frozen.
    is_asleep: bool,
}

impl Client {
    fn tap(&mut self, key: Key) {
        [true, false].into_iter().for_each(|is_down| self.play.input(InputEvent::button(key, is_down)));
    }

    fn texts(&mut self, alpha: f32) -> String {
        texts(self.play.draw(alpha, Timings::default()).0)
    }

    fn number(&self) -> Option<u32> {
        self.play.session.own_player().map(PlayerId::number)
    }

    fn state(&self) -> ConnectionState {
        self.play.session.game.local().connection.state
    }
}

/// A server with one room, and the clients that have been started.
struct Match {
    wires: Rc<Wires>,
    files: Files,
    server: Server,
    room: String,
    said: Reports,
    clients: Vec<Client>,
}

impl Match {
    fn new(files: Files, wires: Rc<Wires>) -> Self {
        let (cartridge, said) = (files.load().unwrap(), Reports::default());
        let listener = wires.listen(&cartridge.manifest).unwrap();
        let mut server = Server::new(cartridge, wires.clone(), listener, said.listener());
        let room = server.open_room(RoomOptions { records: true, seed: Some(0), ..RoomOptions::default() });
        Self { wires, files, server, room, said, clients: Vec::new() }
    }

    /// A match whose round trip is 150 ms, and which has so many players.
    fn of(files: Files, players: usize) -> Self {
        let mut this = Self::new(files, Wires::new(1, [75, 0], 0));
        (0..players).for_each(|_| _ = this.join().updates(50));
        this
    }

    /// Starts a game that can go online, and has not.
    fn start(&mut self, files: &Files, options: SessionOptions, lines: &str, guest: Guest) -> &mut Client {
        let (session, said) = files.session(Start::Seed(9), options);
        let file = InputFile::read("input", lines.as_bytes(), session.cartridge()).unwrap();
        let mut play = InteractiveSession::new(session, file, u64::MAX, true);
        play.online = Some(OnlinePlay::new(self.wires.clone(), guest));
        self.clients.push_mut(Client { play, said, is_over: false, is_asleep: false })
    }

    fn join_as(&mut self, files: &Files, options: SessionOptions, lines: &str, guest: Guest) -> &mut Self {
        let link = self.server.invitation(&self.room);
        let InteractiveSession { online, session, .. } = &mut self.start(files, options, lines, guest).play;
        online.as_mut().unwrap().join(&link, session);
        self
    }

    fn join(&mut self) -> &mut Self {
        self.join_with(SessionOptions::default())
    }

    fn join_with(&mut self, options: SessionOptions) -> &mut Self {
        self.join_as(&self.files.clone(), options, "", Guest::default())
    }

    /// Lets so many sixtieths of a second pass.
    fn updates(&mut self, count: usize) -> &mut Self {
        for _ in 0..count {
            for _ in 0..4 {
                self.wires.pass(Duration::from_secs(1) / 240);
                self.server.update();
            }
            for client in self.clients.iter_mut().filter(|it| !it.is_over && !it.is_asleep) {
                client.is_over = client.play.update().is_break();
            }
        }
        self
    }

    fn game(&mut self) -> &mut RunningGame {
        &mut self.server.session(&self.room).unwrap().game
    }

    /// Ends a client as closing its window does.
    fn quit(&mut self, at: usize) -> &mut Self {
        self.clients.remove(at).play.online.unwrap().finish();
        self
    }

    /// Closes the connection that was last made, as a network does that fails.
    fn cut(&mut self) -> &mut Self {
        self.wires.connections.borrow().last().unwrap().iter().for_each(|way| way.is_closed.set(true));
        self
    }

    /// Gives one client alone the persistent value `bonus` for a few ticks.
    fn desync(&mut self, client: usize) -> &mut Self {
        let key = runewheel_world::DataKey { owner: String::new(), name: "bonus".into() };
        for value in [Some(runewheel_world::PersistentValue::Int(1)), None] {
            self.clients[client].play.session.game.apply_data(&DataChange::Value(key.clone(), value));
            self.updates(3);
        }
        self
    }

    fn numbers(&mut self) -> Vec<u32> {
        self.game().world().players.people().map(PlayerId::number).collect()
    }

    /// Ends the match, and asserts that every client and the server's replay end in the server's state.
    #[track_caller]
    fn assert_agreement(&mut self) {
        self.server.close();
        let hash = self.updates(120).game().hash();
        for client in &self.clients {
            assert_eq!((client.is_over, &client.play.failure, client.play.session.game.hash()), (true, &None, hash));
        }
        let replay = self.server.session(&self.room).unwrap().recording().unwrap().to_bytes();
        let (mut session, _) =
            self.files.session(Start::Replay(Recording::from_bytes(&replay).unwrap()), SessionOptions::default());
        while !session.is_over() {
            session.tick(Vec::new()).unwrap();
        }
        assert_eq!((session.game.hash(), self.said.faults()), (hash, vec![]));
    }
}

#[test]
fn players_join_leave_and_return_over_a_bad_link_and_all_agree_with_the_replay() {
    const KEYS: [Key; 7] = [Key::Left, Key::Right, Key::Up, Key::Down, Key::Space, Key::Enter, Key::B];
    for seed in 0..6 {
        let (mut it, mut rng) = (Match::new(shipped("games/ringout"), Wires::new(seed, [20, 90], 12)), Rng::new(seed));
        let (mut cuts, mut rollbacks) = (0, 0);
        for _ in 0..240 {
            match (rng.below(40), it.clients.len()) {
                (0..3, ..6) | (_, 0) => _ = it.join(),
                (3, count @ 2..) => drop(it.clients.remove(rng.below(count as u64) as usize)),
                (4, _) if it.clients.iter().all(|it| it.play.session.is_in_match()) => {
                    let connections = it.wires.connections.borrow();
                    let open = Vec::from_iter(connections.iter().filter(|it| !it[0].is_closed.get()));
                    open.get(rng.below(3) as usize)
                        .into_iter()
                        .flat_map(|it| it.iter())
                        .for_each(|way| way.is_closed.set(true));
                    cuts += 1;
                }
                _ => {}
            }
            for client in &mut it.clients {
                client.play.input(InputEvent::button(KEYS[rng.below(7) as usize], rng.below(2) == 0));
            }
            it.updates(5);
        }
        it.updates(200).assert_agreement();
        for client in &it.clients {
            assert_eq!(client.said.warnings(), [""; 0], "seed {seed}");
            rollbacks += client.play.session.rollbacks().count;
        }
        assert!(
            cuts > 0 && rollbacks > 10 && it.game().tick() > 1200,
            "seed {seed}: {cuts} cuts, {rollbacks} rollbacks"
        );
    }
}

#[test]
fn with_a_round_trip_of_150_ms_a_press_shows_within_three_ticks_and_is_never_taken_back() {
    let mut it = Match::of(game(""), 1);
    it.updates(200);
    let rollbacks = it.clients[0].play.session.rollbacks().count;
    it.clients[0].play.input(InputEvent::Press(Key::Right));
    let shown = Vec::from_iter((0..30).map(|_| it.updates(1).clients[0].texts(1.0)));
    assert_eq!(shown[..3], ["1 at 0.0", "1 at 1.0", "1 at 2.0"]);
    assert_eq!((&*shown[29], it.clients[0].play.session.rollbacks().count), ("1 at 29.0", rollbacks));
    assert!((150..175).contains(&it.clients[0].play.session.game.local().connection.ping));
}

#[test]
fn a_correction_is_eased_in_drawing_and_not_in_the_state() {
    let mut it = Match::of(game(""), 2);
    it.updates(100).clients[1].play.input(InputEvent::Press(Key::Right));
    let mut places = Vec::new();
    for _ in 0..40 {
        let client = &mut it.updates(1).clients[0];
        let place = |text: String| text.rsplit(' ').next().unwrap().parse::<f64>().unwrap();
        places.push([place(client.texts(0.999)), place(client.texts(1.0))]);
    }
    let longest = |at: usize| places.windows(2).map(|it| it[1][at] - it[0][at]).fold(0.0, f64::max);
    assert!(longest(1) >= 8.0 && longest(0) < longest(1) / 2.0 && places[39][1] - places[39][0] < 0.1, "{places:?}");
}

#[test]
fn a_misprediction_prints_and_remembers_nothing_and_its_sound_is_stopped() {
    // A charge goes off after 5 ticks, which a player who lets go after 2 never sees.
    let members = r#"charge: int
        on tick {
            charge = if player(2).held("fire") { charge + 1 } else { 0 }
            if charge == 1 { play_sound("a.wav") }
            if charge == 5 { play_sound("b.wav"); print("bang"); remember("bang", true); quit() }
        }"#;
    let beep = &shipped("games/ringout").0;
    let files =
        game(members).with("sounds/a.wav", &beep["sounds/beep.wav"]).with("sounds/b.wav", &beep["sounds/win.wav"]);
    let (mut it, disk) = (Match::of(files, 0), Disk::default());
    it.join_with(disk.options()).updates(40).join().updates(100);
    let mut heard = Vec::new();
    for update in 0..60 {
        [0, 2]
            .into_iter()
            .filter(|&at| at == update)
            .for_each(|at| it.clients[1].play.input(InputEvent::button(Key::Space, at == 0)));
        let session = &it.updates(1).clients[0].play.session;
        let (track, sounds) = (session.soundtrack(), &session.cartridge().assets.sounds);
        let name = |key| &sounds.names[sounds.items.iter().position(|it| it.key == key).unwrap()];
        heard.extend(track.starts.iter().map(|voice| format!("start {}", name(voice.tracks[0].sound))));
        heard.extend(track.stops.iter().map(|&key| format!("stop {}", name(key))));
    }
    assert_eq!(heard, ["start a.wav", "start b.wav", "stop b.wav"]);
    assert!(!it.clients[0].is_over && it.clients[0].said.printed().is_empty());
    it.assert_agreement();
    it.clients[0].play.session.finish().unwrap();
    assert!(it.files.session(Start::Seed(0), disk.options()).0.game.world().data.values().is_empty());
}

#[test]
fn a_files_lines_count_at_their_own_ticks_and_a_late_player_starts_with_what_they_come_to() {
    let members = r#"on tick { for it in players() { if it.pressed("fire") { print(it.name, tick()) } } }"#;
    let (mut it, named) =
        (Match::of(game(members), 0), Guest { name: " Ada\u{1b}[2J\n\u{202e}".into(), ..Guest::default() });
    it.join_as(&game(members), SessionOptions::default(), "1 press fire\n2 release fire\n90 press fire", named)
        .updates(60);
    it.join_as(&game(members), SessionOptions::default(), "3 press right\n150 press fire\n160 leave", Guest::default())
        .updates(90);
    assert!(it.game().world().players[PlayerId(1)].input.action(runewheel_world::ActionId(1)).held);
    assert_eq!(it.updates(60).said.printed(), "Ada[2J 1, Ada[2J 90, Player 2 150");
    assert_eq!((it.numbers(), it.clients[1].is_over, it.clients[1].play.session.game.tick()), (vec![1], true, 160));
}

#[test]
fn a_desync_is_reported_with_its_place_and_repaired() {
    let mut it = Match::of(game(r#"score: int; on tick { score += recall("bonus", 0) }"#), 2);
    it.desync(1).updates(150).assert_agreement();
    assert_eq!(it.clients[0].said.warnings(), [""; 0]);
    assert_has(
        &it.clients[1].said.warnings().concat(),
        &["a desync has been repaired", "the field `Main.score` of main #0.1"],
    );
}

#[test]
fn a_client_that_sleeps_stalls_nobody_and_comes_back_as_who_it_was() {
    let mut it = Match::of(game(""), 3);
    it.quit(0);
    for (seconds, meanwhile) in [(3, vec![2, 3]), (12, vec![2])] {
        let (tick, _) = (it.clients[0].play.session.game.tick(), it.clients[1].is_asleep = true);
        assert_eq!(it.updates(60 * seconds).numbers(), meanwhile);
        assert!(it.clients[0].play.session.game.tick().abs_diff(tick + 60 * seconds as u64) <= 1);
        it.clients[1].is_asleep = false;
        assert_eq!((it.updates(120).numbers(), it.clients[1].number()), (vec![2, 3], Some(3)));
    }
    it.assert_agreement();
}

#[test]
fn a_spectator_starts_no_clock_and_one_too_many_waits_for_a_place() {
    let mut it = Match::of(game(""), 0);
    it.join_as(&game(""), SessionOptions::default(), "1 press right", Guest { is_spectator: true, ..Guest::default() })
        .updates(60);
    assert!(it.server.session(&it.room).is_none());
    (0..4).for_each(|_| _ = it.join().updates(40));
    assert_eq!(Vec::from_iter(it.clients.iter().map(Client::number)), [None, Some(1), Some(2), Some(3), None]);
    assert_eq!(
        (it.clients[4].state(), &*it.clients[0].texts(1.0)),
        (ConnectionState::Spectating, "1 at 0.0 / 2 at 0.0 / 3 at 0.0")
    );
    it.quit(2);
    assert_eq!(Vec::from_iter(it.updates(40).clients.iter().map(Client::number)), [None, Some(1), Some(3), Some(2)]);
    it.assert_agreement();
}

#[test]
fn a_game_hosts_and_joins_from_its_own_menu_and_goes_back_to_that() {
    let members = r#"on tick {
            if pressed("fire") and not is_online() { host_match() }
            if pressed("right") and not is_online() { join_match(recall("link", "nonsense")) }
            if player(1).pressed("right") and is_online() { player(1).leave() }
        }
        on draw { draw_text("{connection()} {viewer()} {connection_error() ?? ""}", vec2(0, 0)) }"#;
    let mut menus = Match::of(game(members), 0);
    let wires = Rc::clone(&menus.wires);
    let updates = |clients: &mut [Client], count| {
        for _ in 0..count {
            wires.pass(Duration::from_secs(1) / 60);
            clients.iter_mut().for_each(|client| assert!(client.play.update().is_continue()));
        }
        Vec::from_iter(clients.iter_mut().map(|client| client.texts(1.0)))
    };

    (0..2).for_each(|_| _ = menus.start(&game(members), SessionOptions::default(), "", Guest::default()));
    let clients = &mut menus.clients;
    clients[0].tap(Key::Space);
    assert_eq!(updates(clients, 60), ["playing 1  / 1 at 0.0", "offline 1  / 1 at 0.0"]);
    clients[1].tap(Key::Right);
    assert_has(&updates(clients, 30)[1], &["offline 1 cannot join the match: the connection was closed"]);

    let link = clients[0].play.session.game.local().connection.invitation.clone().unwrap();
    let key = runewheel_world::DataKey { owner: String::new(), name: "link".into() };
    clients[1]
        .play
        .session
        .game
        .apply_data(&DataChange::Value(key, Some(runewheel_world::PersistentValue::String(link.into()))));
    clients[1].tap(Key::Right);
    assert_eq!(updates(clients, 60), ["playing 1  / 1 at 0.0 / 2 at 0.0", "playing 2  / 1 at 0.0 / 2 at 0.0"]);
    clients[0].tap(Key::Right);
    assert_eq!(updates(clients, 60), ["offline 1  / 1 at 0.0", "offline 1  / 1 at 2.0"]);
    assert!(
        clients.iter().all(|it| !it.play.session.game.world().environment.is_online && it.said.faults().is_empty())
    );
}

#[test]
fn the_machine_that_hosts_has_player_1_though_a_guest_is_there_first() {
    let mut it = Match::of(game("on start { host_match() }"), 0);
    it.wires.delay.set([400, 0]);
    it.start(&it.files.clone(), SessionOptions::default(), "", Guest::default());
    let updates = |it: &mut Match, count| {
        for _ in 0..count {
            it.wires.pass(Duration::from_secs(1) / 60);
            it.clients.iter_mut().for_each(|client| assert!(client.play.update().is_continue()));
        }
    };
    updates(&mut it, 3);
    it.wires.delay.set([0, 0]);
    let link = it.clients[0].play.session.game.local().connection.invitation.clone().unwrap();
    it.room = link.split('/').nth(3).unwrap().into();
    updates(it.join(), 120);
    assert_eq!([it.clients[0].number(), it.clients[1].number()], [Some(1), Some(2)]);
}

#[test]
fn anyone_opens_a_public_room_while_the_server_has_one_free() {
    let mut it = Match::of(game(""), 1);
    (it.room, it.server.public_rooms) = (NEW_ROOM.into(), 1);
    it.join().updates(40).join().updates(40);
    assert_eq!(
        (it.clients[1].number(), it.clients[2].play.failure.as_deref()),
        (Some(1), Some("cannot join the match: the server has no room free"))
    );
    let link = it.clients[1].play.session.game.local().connection.invitation.clone().unwrap();
    it.room = link.split('/').nth(3).unwrap().into();
    assert_eq!((it.join().updates(40).numbers(), &*it.clients[0].texts(1.0)), (vec![1, 2], "1 at 0.0"));
    it.clients.truncate(1);
    it.updates(63 * 60).room = NEW_ROOM.into();
    assert_eq!(it.join().updates(60).clients[1].number(), Some(1));
}

#[test]
fn a_player_who_moves_a_mouse_and_a_stick_in_every_tick_sends_little() {
    let mut it = Match::of(game(""), 1);
    let sent = |it: &Match| it.wires.connections.borrow()[0][0].bytes.get();
    let before = sent(&it);
    for tick in 0..600 {
        it.clients[0].play.input(InputEvent::Mouse([300 + tick, 300]));
        it.clients[0].play.input(InputEvent::Strength(Key::Right, 1 + (tick % 200) as u8));
        it.updates(1);
    }
    assert!((600..1500).contains(&((sent(&it) - before) / 10)), "{} bytes in 10 s", sent(&it) - before);
}

#[test]
fn with_a_lag_a_game_rolls_back_and_ends_as_without_one() {
    let end = |lag| {
        let (mut session, said) =
            shipped("games/squadron").session(Start::Seed(3), SessionOptions { lag, ..SessionOptions::default() });
        let mut rng = Rng::new(1);
        (0..1500).for_each(|_| session.tick(crate::random_input(&mut rng, 3)).unwrap());
        (session.game.hash(), said.printed(), Session::rollbacks(&session))
    };
    let ((hash, printed, none), (late_hash, late_printed, rollbacks)) = (end(0), end(120));
    assert_eq!((hash, printed, none.count), (late_hash, late_printed, 0));
    assert!(rollbacks.count > 300 && rollbacks.ticks == 7 * rollbacks.count, "{rollbacks}");
}

#[test]
fn each_player_types_and_reads_in_their_own_language_in_a_panel_of_their_own() {
    let members = r#"lines: {Player: string} = {}
        on tick { for it in players() { ui_panel("chat", player: it) {
            let send = |line: string| { print(tr("says", line: line), ui_player()); "" }
            lines[it] = ui_text_field(lines.get(it) ?? "", hint: tr("says", line: "?"), submit: send)
        } } }"#;
    let files = game(members).with("text/en.ftl", "says = says { $line }").with("text/ko.ftl", "says = 말: { $line }");
    let mut it = Match::of(files, 1);
    it.join_with(SessionOptions { languages: vec!["ko".into()], ..SessionOptions::default() }).updates(80);
    for (client, (own, other)) in it.clients.iter_mut().zip([("says ?", "말"), ("말: ?", "says")]) {
        let shown = client.texts(1.0);
        assert!(shown.contains(own) && !shown.contains(other), "{shown}");
    }
    for (at, line) in ["hi", "안녕"].into_iter().enumerate() {
        it.clients[at].play.input(InputEvent::Text(line.into()));
        it.clients[at].tap(Key::Enter);
        it.updates(40);
    }
    for client in &it.clients {
        assert_eq!((client.said.printed(), client.said.warnings()), ("says hi 1, 말: 안녕 2".into(), vec![]));
    }
}

#[test]
fn asking_to_join_in_every_tick_joins_once_and_rewinding_comes_back_after_the_match() {
    let members = r#"on tick {
            if held("fire") and not is_online() { join_match(recall("link", "")) }
            if pressed("right") { player(1).leave() }
        }"#;
    let mut it = Match::of(game(members), 0);
    let link = runewheel_world::PersistentValue::String(it.server.invitation(&it.room).into());
    let options = SessionOptions { rewinds: true, ..SessionOptions::default() };
    let client = it.start(&game(members), options, "", Guest::default());
    let key = runewheel_world::DataKey { owner: String::new(), name: "link".into() };
    client.play.session.game.apply_data(&DataChange::Value(key, Some(link)));
    client.play.input(InputEvent::Press(Key::Space));
    assert_eq!((it.updates(60).clients[0].state(), it.wires.connections.borrow().len()), (ConnectionState::Playing, 1));

    it.clients[0].play.input(InputEvent::Release(Key::Space));
    it.clients[0].tap(Key::Right);
    let client = &mut it.updates(90).clients[0];
    let tick = client.play.session.game.tick();
    client.tap(Key::F3);
    assert_eq!(it.updates(1).clients[0].play.session.game.tick(), tick - 1);
}
