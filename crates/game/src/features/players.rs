//! Players: who is in the game, their coming and going, bots, and whom a frame is drawn for.

use std::fmt;

use glam::DVec2;
use runewheel_derive::Data;
use runewheel_draw::Area;
use runewheel_vm::{Data, Fault, Scalar, TypePattern};
use runewheel_world::{InputEvent, PlayerId, PlayerState, Presence};

use crate::bind::{Canvas, Context, Registry, View};
use crate::cartridge::Cartridge;
use crate::sim::{Cx, GameHost, System, announce};

/// The pixels between two panes of a split screen.
const GAP: u32 = 2;

/// A player, by their number. The default is player 1.
///
/// Its methods are the player's own forms of those that a [`View`] and a [`Context`] have.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Player(pub(crate) PlayerId);

impl Default for Player {
    fn default() -> Self {
        Self::FIRST
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "player {}", self.number())
    }
}

impl Data for Player {}

impl Scalar for Player {
    const PATTERN: TypePattern = PlayerId::PATTERN;

    #[inline]
    fn from_slot(slot: u64) -> Self {
        Self(PlayerId::from_slot(slot))
    }

    fn to_slot(self) -> u64 {
        self.0.to_slot()
    }
}

/// Sent to every actor when a player has joined, before that tick's updates.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct PlayerJoined {
    /// The player who has joined.
    pub player: Player,
}

/// Sent to every actor when a player has left, before that tick's updates.
#[derive(Clone, Copy, Debug, Data, PartialEq)]
#[non_exhaustive]
pub struct PlayerLeft {
    /// The player who has left.
    pub player: Player,
}

/// The part of the screen that is a player's. It follows from the state, so scripts may read it.
pub(crate) fn pane(GameHost { world, cartridge, .. }: &GameHost, player: PlayerId) -> Area {
    let (size, people) = (cartridge.manifest.size, world.players.people());
    let is_split = cartridge.manifest.split_screen && !world.environment.is_online;
    let Some(at) = is_split.then(|| people.clone().position(|it| it == player)).flatten() else {
        return Area::new(DVec2::ZERO, size.map(f64::from).into());
    };
    let (at, count) = (at as u32, people.count() as u32);
    let columns = (count - 1).isqrt() + 1;
    let along = |side: u32, parts: u32, at: u32| {
        let stride = (side + GAP) / parts;
        [stride * at, stride.saturating_sub(GAP).max(1)].map(f64::from)
    };
    let ([left, width], [top, height]) =
        (along(size[0], columns, at % columns), along(size[1], count.div_ceil(columns), at / columns));
    Area::new(DVec2::new(left, top), DVec2::new(width, height))
}

impl Cartridge {
    /// Whether any component handles `joined`.
    pub(crate) fn listens_for_players(&self) -> bool {
        self.rust
            .event::<PlayerJoined>()
            .is_some_and(|event| self.handlers.iter().any(|it| it.of_event(event).is_some()))
    }
}

impl View<'_> {
    /// The players who are in the game, in the order of their numbers.
    pub fn players(&self) -> Vec<Player> {
        self.world().players.iter().filter(|(_, it)| it.is_present()).map(|(id, _)| Player(id)).collect()
    }

    /// The player who has a number, whether or not they have joined. One beyond the manifest's `players` is a fault.
    #[track_caller]
    pub fn player(&self, number: i64) -> Player {
        self.or_fault(self.numbered(number).map_err(Fault::new)).map_or(Player::FIRST, Player)
    }

    fn numbered(&self, number: i64) -> Result<PlayerId, String> {
        let most = self.cartridge().manifest.players;
        PlayerId::numbered(number, most)
            .ok_or_else(|| format!("there is no player {number}, as game.toml has `players = {most}`"))
    }

    /// A player's id, if the game can have them.
    pub(crate) fn checked(&self, player: Player) -> Result<PlayerId, String> {
        if player.is_present(self) { Ok(player.0) } else { self.numbered(player.number()) }
    }

    /// The player whom a call that names none means: the viewer while drawing, and player 1 elsewhere.
    #[inline]
    pub(crate) fn implied_player(&self) -> Player {
        self.cx.host.draw_context.as_ref().map_or(Player::FIRST, |it| Player(it.shot.viewer))
    }
}

impl Canvas<'_> {
    /// The player whom this frame is drawn for. On a split screen a handler runs once for each, and what it draws on
    /// the screen after this call goes in their pane.
    pub fn viewer(&mut self) -> Player {
        self.draw_context().is_personal = true;
        self.implied_player()
    }
}

impl Context<'_> {
    /// Makes a bot join in the next tick, unless the game is full. A person who finds it full takes a bot's place.
    pub fn add_bot(&mut self) -> Option<Player> {
        let (most, players) = (self.cartridge().manifest.players, &mut self.world_mut().players);
        let id = (0..most).map(PlayerId).find(|&id| players[id].presence == Presence::Absent)?;
        players[id] = PlayerState {
            presence: Presence::Joining,
            is_bot: true,
            camera: players[id].camera,
            ..PlayerState::ABSENT
        };
        Some(Player(id))
    }
}

impl Player {
    /// Player 1.
    pub const FIRST: Self = Self(PlayerId::FIRST);

    /// The player's number, from 1.
    pub fn number(self) -> i64 {
        self.0.number().into()
    }

    #[inline]
    pub(crate) fn state<'a>(self, view: &'a View<'_>) -> &'a PlayerState {
        &view.world().players[self.0]
    }

    /// The name that the player has chosen, or else one such as `Player 2`.
    pub fn name(self, view: &View<'_>) -> String {
        match self.state(view) {
            PlayerState { name, .. } if !name.is_empty() => name.clone(),
            state => format!("{} {}", if state.is_bot { "Bot" } else { "Player" }, self.number()),
        }
    }

    /// Whether the player is in the game.
    pub fn is_present(self, view: &View<'_>) -> bool {
        self.state(view).is_present()
    }

    /// Whether scripts give the player's input.
    pub fn is_bot(self, view: &View<'_>) -> bool {
        self.state(view).is_bot
    }

    /// Lets scripts give the input of a player who is in the game, or ends that and releases all that is down.
    pub fn set_bot(self, cx: &mut Context<'_>, is_bot: bool) {
        cx.charge_fuel(cx.cartridge().manifest.input.len());
        if self.state(cx).presence != Presence::Absent && self.is_bot(cx) != is_bot {
            let state = &mut cx.world_mut().players[self.0];
            state.is_bot = is_bot;
            let next = state.next_input_mut();
            Vec::from_iter(next.releases()).iter().for_each(|release| next.apply(release));
        }
    }

    /// Takes the player out of the game at the start of the next tick. Online, their machine leaves the match.
    pub fn leave(self, cx: &mut Context<'_>) {
        let state = &mut cx.world_mut().players[self.0];
        match state.presence {
            Presence::Joining => *state = PlayerState { camera: state.camera, ..PlayerState::ABSENT },
            Presence::Present => state.presence = Presence::Leaving,
            Presence::Absent | Presence::Leaving => {}
        }
    }

    /// The size of the player's pane of a split screen, or else of the whole screen.
    pub fn screen_size(self, view: &View<'_>) -> DVec2 {
        pane(view.cx.host, self.0).size()
    }
}

/// Sends [`PlayerLeft`] and [`PlayerJoined`] at the start of a tick.
#[derive(Default)]
struct PlayerSystem;

impl System for PlayerSystem {
    fn before_input(&mut self, cx: &mut Cx<'_>) {
        announce_all::<PlayerLeft>(cx);
    }

    fn begin_tick(&mut self, cx: &mut Cx<'_>, _: &[InputEvent]) {
        announce_all::<PlayerJoined>(cx);
    }
}

fn announce_all<Event: runewheel_vm::Record>(cx: &mut Cx<'_>) {
    for player in std::mem::take(&mut cx.host.world.players.unannounced) {
        announce(
            cx,
            cx.host.cartridge.rust.event::<Event>(),
            |_| true,
            |_, arguments| {
                arguments.push(player.to_slot());
                Ok(())
            },
        );
    }
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.built_in_event::<PlayerJoined>("joined");
    registry.built_in_event::<PlayerLeft>("left");
    registry.system::<PlayerSystem>();

    registry.section("Players");
    registry.native("players()", "The players who are in the game, in the order of their numbers.", |it: &View| it.players());
    registry.native("player(number)", "The player who has this number, whether or not they have joined.", |it: &View, number| it.player(number));
    registry.native("player.number", "The player's number, from 1.", |player: Player| player.number());
    registry.native("player.name", r#"The name that the player has chosen, or else one such as `"Player 2"`."#, |it: &View, player: Player| player.name(it));
    registry.native("player.is_present()", "Whether the player is in the game.", |it: &View, player: Player| player.is_present(it));
    registry.native("player.screen_size()", "The size of the player's pane of a split screen, or else of the whole screen.", |it: &View, player: Player| player.screen_size(it));
    registry.native("viewer()", "The player whom this frame is drawn for. On a split screen, what is drawn on the screen after this call goes in their pane.",
        |it: &mut Canvas| it.viewer());
    registry.native("add_bot()", "Makes a bot join in the next tick, and gives it. `none` if the game is full.", |cx: &mut Context| cx.add_bot());
    registry.native("player.is_bot()", "Whether scripts give the player's input.", |it: &View, player: Player| player.is_bot(it));
    registry.native("player.set_bot(is_bot)", "Lets scripts give the input of a player who is in the game, or ends that.",
        |cx: &mut Context, player: Player, is_bot| player.set_bot(cx, is_bot));
    registry.native("player.join()", "In a test, makes the player join in the next tick.",
        |cx: &mut Context, player: Player| Ok::<_, String>(cx.simulate(InputEvent::Join(String::new()).of(cx.checked(player)?), "only a test can make a player join; `add_bot` adds a bot")?));
    registry.native("player.leave()", "Takes the player out of the game in the next tick. Online, their machine leaves the match.",
        |cx: &mut Context, player: Player| player.leave(cx));
}
