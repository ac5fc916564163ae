//! The players and their input, to a save and back. Player 1 is stored where the one player of earlier formats was.

use std::collections::BTreeMap;

use glam::DVec2;
use indexmap::IndexSet;
use runewheel_vm::{Program, Scalar, inserted};
use runewheel_world::{
    ActionId, ActionState, ActorId, Camera, Environment, Input, InputState, PlayerId, PlayerState, Players, Presence,
    Shake,
};

use super::Save;
use crate::wire::{SavedCamera, SavedEvent, SavedPlayer, SavedPresence};

/// The players as a save has them.
pub(super) struct SavedPlayers {
    /// All of player 1's state.
    pub(super) first: SavedPlayer,
    /// The section `players`, which has each one who differs from how they are in a game of one player.
    pub(super) section: Vec<SavedPlayer>,
    /// The section `input`.
    pub(super) input: (Vec<String>, Vec<SavedEvent>),
}

pub(super) fn save(players: &Players, environment: Environment, tick: u64, program: &Program) -> SavedPlayers {
    let name = |id: ActionId| program.name(ActionId::KIND, id.to_slot()).to_owned();
    let mut actions = IndexSet::new();
    let mut store = |input: Input| {
        let renumbered =
            input.into_iter().filter_map(|it| it.map(|id| Some(ActionId(actions.insert_full(id.0).0 as u32))));
        SavedEvent::from_input(renumbered)
    };
    let own = players.iter().flat_map(|(id, it)| it.input.to_events().into_iter().map(move |event| event.of(id)));
    let events = store(own.chain(environment.to_events()).collect());
    let mut save_player = |id: PlayerId, state: &PlayerState| {
        let PlayerState {
            presence,
            is_bot,
            name: own,
            next_input,
            deferred,
            camera,
            shake,
            camera_keeps_pace,
            input: _,
        } = state;
        SavedPlayer {
            number: id.number() as u8,
            presence: match presence {
                Presence::Absent => SavedPresence::Absent,
                Presence::Joining => SavedPresence::Joining,
                Presence::Present => SavedPresence::Present,
                Presence::Leaving => SavedPresence::Leaving,
            },
            is_bot: *is_bot,
            name: own.clone(),
            next_input: next_input.as_ref().map(|it| store(it.to_events())),
            deferred: inserted(deferred.iter().map(|(&id, &counts)| (name(id), counts))),
            camera: camera.map(save_camera),
            shake: (shake.strength, shake.ticks),
            camera_keeps_pace: *camera_keeps_pace,
        }
    };
    let usual = Players::alone(tick);
    let mut section = Vec::new();
    for (id, state) in players.iter() {
        let mut rest = PlayerState { input: InputState::IDLE, ..state.clone() };
        if id == PlayerId::FIRST {
            let PlayerState { deferred, camera, shake, camera_keeps_pace, .. } = usual[id].clone();
            rest = PlayerState { deferred, camera, shake, camera_keeps_pace, ..rest };
        }
        section.extend((rest != usual[id]).then(|| save_player(id, &rest)));
    }
    let first = save_player(PlayerId::FIRST, &players[PlayerId::FIRST]);
    SavedPlayers { first, section, input: (actions.into_iter().map(|id| name(ActionId(id))).collect(), events) }
}

pub(super) fn save_camera(Camera { position, zoom, rotation, target, bounds }: Camera) -> SavedCamera {
    let (target, bounds) = (target.map(|(id, ease)| (id.to_slot(), ease)), bounds.map(|it| it.map(Into::into)));
    SavedCamera { position: position.into(), zoom, rotation, target, bounds }
}

fn restore_camera(SavedCamera { position, zoom, rotation, target, bounds }: SavedCamera) -> Camera {
    let target = target.map(|(id, ease)| (ActorId::from_slot(id), ease));
    Camera { position: position.into(), zoom, rotation, target, bounds: bounds.map(|it| it.map(DVec2::from)) }
}

/// The players of a save. `find` gives the action that a saved name is now. A key that is held is gone in a moment
/// anyway, so one whose action is gone is no harm.
pub(super) fn restore(save: &Save, find: impl Fn(&String) -> Option<ActionId>) -> (Players, Environment) {
    let (header, (names, events)) = (&save.core.header, &save.input);
    let input = |events| SavedEvent::to_input(events).filter_map(|it| it.map(|at| find(names.get(at as usize)?)));
    let deferred = |all: &[(String, [u8; 2])]| {
        inserted::<_, BTreeMap<_, _>>(all.iter().filter_map(|(name, it)| Some((find(name)?, *it))))
    };
    let (mut players, mut environment) = (Players::alone(header.tick), Environment::default());
    for saved in &save.players {
        let Some(id) = PlayerId::numbered(saved.number.into(), PlayerId::MOST) else { continue };
        let next_input = saved.next_input.as_ref().map(|events| {
            let mut next = InputState::IDLE;
            input(events).for_each(|event| next.apply(&event));
            next
        });
        players[id] = PlayerState {
            presence: match saved.presence {
                SavedPresence::Absent => Presence::Absent,
                SavedPresence::Joining => Presence::Joining,
                SavedPresence::Present => Presence::Present,
                SavedPresence::Leaving => Presence::Leaving,
            },
            is_bot: saved.is_bot,
            name: saved.name.clone(),
            input: InputState::IDLE,
            next_input,
            deferred: deferred(&saved.deferred),
            camera: saved.camera.map(restore_camera),
            shake: Shake { strength: saved.shake.0, ticks: saved.shake.1 },
            camera_keeps_pace: saved.camera_keeps_pace,
        };
    }

    let first = &mut players[PlayerId::FIRST];
    let (position, zoom, rotation) = (header.camera, header.zoom, save.camera_rotation);
    first.camera =
        Some(restore_camera(SavedCamera { position, zoom, rotation, target: header.target, bounds: header.bounds }));
    (first.shake, first.camera_keeps_pace) =
        (Shake { strength: header.shake.0, ticks: header.shake.1 }, save.camera_keeps_pace);
    first.deferred = save.tempo.as_ref().map(|it| deferred(&it.deferred)).unwrap_or_default();
    first.input.mouse = header.mouse;
    for &(ref name, (held, pressed, released, missing_strength)) in &save.core.actions {
        let state = ActionState { held, pressed, released, strength: ActionState::FULL - missing_strength };
        find(name).into_iter().flat_map(|id| state.to_events(id)).for_each(|event| first.input.apply(&event));
    }
    for event in input(events) {
        let (id, event) = event.split();
        environment.apply(event);
        if players[id].presence != Presence::Absent {
            players[id].input.apply(event);
        }
    }
    (players, environment)
}
