//! The keys of `game.toml` that are about several players.

use std::net::{IpAddr, Ipv4Addr};

use runewheel_lang::Diagnostic;

use super::{Bindings, Manifest};
use crate::tree::{Data, Entry, Read};
use crate::{Binding, Key, Reader};

/// The `[online]` of a manifest.
#[derive(Clone, Debug)]
pub struct OnlineSettings {
    /// The keys of the persistent values that follow a player into a match.
    pub values: Vec<String>,
    /// The address on which the game listens when it hosts a match itself.
    pub bind: IpAddr,
    /// The port on which matches are hosted. With 0, the system picks a free one.
    pub port: u16,
}

impl Default for OnlineSettings {
    fn default() -> Self {
        Self { values: Vec::new(), bind: Ipv4Addr::LOCALHOST.into(), port: 7447 }
    }
}

impl OnlineSettings {
    pub(super) fn set(&mut self, entry: &Entry) -> Read<()> {
        let value = &entry.value;
        match &*entry.key {
            "values" => self.values = value.names()?.into_iter().map(|(name, _)| name).collect(),
            "bind" => {
                self.bind = value.string()?.parse().map_err(|_| value.mismatch("an IP address, such as \"0.0.0.0\""))?
            }
            "port" => self.port = value.within(0..=u16::MAX.into())? as u16,
            _ => return Err(entry.unknown("`[online]` has no key", ["values", "bind", "port"])),
        }
        Ok(())
    }
}

impl Manifest {
    fn need_players(&self, least: usize, value: &Data, what: &str) -> Read<()> {
        if self.players as usize >= least {
            return Ok(());
        }
        let error =
            Diagnostic::new(value.span, format!("{what} {least} players, and the game is for {}", self.players));
        Err(error.help(format!("write `players = {least}` above the first table")).into())
    }

    pub(super) fn set_split_screen(&mut self, value: &Data) -> Read<()> {
        self.split_screen = value.bool()?;
        self.need_players(1 + usize::from(self.split_screen), value, "a split screen takes")
    }

    pub(super) fn set_keyboard_parts(&mut self, value: &Data, reader: &mut Reader<'_>) -> Read<()> {
        let parts = value.list().unwrap_or(std::slice::from_ref(value));
        self.need_players(1 + parts.len(), value, "the parts of the keyboard are for")?;
        for part in parts {
            let mut bindings = Bindings::new();
            for action in part.table()? {
                let keys = Binding::read_all(&action.value, reader);
                if reader.keep(self.check_part(action, &keys)).is_some() {
                    bindings.insert(action.key.clone(), keys);
                }
            }
            self.keyboard_parts.push(bindings);
        }
        Ok(())
    }

    /// Checks that an action of a new part of the keyboard is the game's, and that its keys can be that part's alone.
    fn check_part(&self, action: &Entry, keys: &[Binding]) -> Read<()> {
        let error = |message: &str, help: &str| Err(Diagnostic::new(action.value.span, message).help(help).into());
        let is_taken = |key| {
            self.keyboard_parts.iter().chain([&self.input]).flat_map(Bindings::values).flatten().any(|it| it.key == key)
        };
        if !self.input.contains_key(&action.key) {
            Err(action.unknown("there is no action", self.input.keys()))
        } else if keys
            .iter()
            .any(|it| !it.modifiers.is_empty() || it.key.is_none_or(|it| it.is_of_mouse() || Key::is_of_gamepad(it)))
        {
            error("a part of the keyboard has only single keys", "every gamepad has the buttons under `[input]`")
        } else if keys.iter().any(|it| is_taken(it.key)) {
            error("`[input]` or an earlier part of the keyboard has this key", "give each player keys of their own")
        } else {
            Ok(())
        }
    }
}
