//! What Rust code refers to things by: an actor's id, and the names of breeds, groups, actions and assets.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexSet;
use runewheel_lang::{Diagnostic, Namespace};
use runewheel_vm::{Data, Fault, Program, Scalar, TypePattern, impl_data, impl_in_place};
use runewheel_world::builtin::{FontId, ImageId, MapId, SoundId};
use runewheel_world::{ActionId, ActorId, BreedId, GroupId};

use super::View;

/// The id of an actor. It is safe to keep: once the actor has gone, it never means another.
///
/// Ids sort in an order that means nothing, and is the same in every run and release.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Actor(pub(crate) ActorId);

impl fmt::Debug for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Actor {
    /// An id that no actor ever has.
    pub(crate) const NOBODY: Self = Self(ActorId::NOBODY);
}

impl Data for Actor {}

impl Scalar for Actor {
    const PATTERN: TypePattern = ActorId::PATTERN;

    #[inline]
    fn from_slot(slot: u64) -> Self {
        Self(ActorId::from_slot(slot))
    }

    #[inline]
    fn to_slot(self) -> u64 {
        self.0.to_slot()
    }
}

/// A type of name, such as [`Breed`].
pub trait Name: 'static {
    /// The position of a name among the game's.
    type Id: Scalar;
    /// The name of the type in Spell.
    const KIND: &str;
}

/// What a method takes as the name of a breed, a group, an action or an asset: any text, or the type `N` that is kept
/// for such a name. A name that came from a field or from a script carries its id, and is not looked up again.
pub trait AsName<N: Name> {
    #[doc(hidden)]
    fn name_id(&self, view: &View<'_>) -> Result<N::Id, Fault>;
}

impl<N: Name, T: AsRef<str> + ?Sized> AsName<N> for T {
    fn name_id(&self, view: &View<'_>) -> Result<N::Id, Fault> {
        look_up::<N>(view.cx.program, self.as_ref())
    }
}

/// A name as the engine's natives take it. The compiler has looked it up.
pub(crate) struct Id<N: Name>(pub(crate) N::Id);

impl<N: Name> Copy for Id<N> {}

impl<N: Name> Clone for Id<N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N: Name> Data for Id<N> {}

impl<N: Name> Scalar for Id<N> {
    const PATTERN: TypePattern = N::Id::PATTERN;

    #[inline]
    fn from_slot(slot: u64) -> Self {
        Self(N::Id::from_slot(slot))
    }

    fn to_slot(self) -> u64 {
        self.0.to_slot()
    }
}

impl<N: Name> AsName<N> for Id<N> {
    #[inline]
    fn name_id(&self, _: &View<'_>) -> Result<N::Id, Fault> {
        Ok(self.0)
    }
}

/// The id that a name has in a program.
pub(super) fn look_up<N: Name>(program: &Program, name: &str) -> Result<N::Id, Fault> {
    let names = program.names(N::KIND);
    let found = names.and_then(|names| names.get_index_of(name)).map(|at| N::Id::from_slot(at as u64));
    found.ok_or_else(|| unknown(&N::KIND.to_lowercase().replace("ui", "UI "), name, names.into_iter().flatten()))
}

impl View<'_> {
    /// The position of a name that is worked out as the game runs, looked up as the running component's mod would write it,
    /// or else as the calling script's would.
    pub(crate) fn find_computed(&self, kind: &str, name: &str) -> Option<usize> {
        let (cartridge, game) = (self.cartridge(), Namespace::default());
        let declared = cartridge.notes.declaration(self.cx.host.account(self.cx.host.fiber_owner));
        let namespace = declared.map_or(&game, |span| cartridge.sources.namespace(span.file));
        self.charge_fuel(name.len() * (1 + namespace.mods.len()) - name.len() / size_of::<u64>());
        let names = cartridge.program.names(kind)?;
        let of_caller = || cartridge.sources.namespace(self.call?.span(self.cx.program).file).find(name, names);
        namespace.find(name, names).or_else(of_caller)
    }
}

/// The fault for a name that is not among those that are `known`.
#[cold]
pub(crate) fn unknown<T: AsRef<str>>(kind: &str, name: &str, known: impl IntoIterator<Item = T> + Clone) -> Fault {
    let help = Diagnostic::new(None, "").suggest_or_list(name, known).help;
    Fault::new(format_args!("there is no {kind} `{name}`{}", help.map_or(String::new(), |help| format!("; {help}"))))
}

/// The text of a name.
#[derive(Clone)]
enum Text {
    /// A name that Rust code wrote, which may be wrong.
    Written(Cow<'static, str>),
    /// A name that was read from a game: that game's names, and a position among them.
    Known(Arc<IndexSet<String>>, u32),
}

impl Text {
    fn known<N: Name>(program: &Program, slot: u64) -> Self {
        Self::Known(Arc::clone(program.shared_names(N::KIND).expect("every game has each kind of name")), slot as u32)
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Written(text) => text,
            Self::Known(names, at) => &names[*at as usize],
        }
    }

    /// The name's id. An edit gives a game new names, so a position only holds among the very ones it was read from.
    #[inline]
    fn id<N: Name>(&self, program: &Program) -> Result<N::Id, Fault> {
        match self {
            Self::Known(names, at) if program.shared_names(N::KIND).is_some_and(|it| Arc::ptr_eq(it, names)) => {
                Ok(N::Id::from_slot((*at).into()))
            }
            _ => look_up::<N>(program, self.as_str()),
        }
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Eq for Text {}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

macro_rules! names {
    ($($(#[$doc:meta])* $name:ident: $id:ty;)*) => {$(
        $(#[$doc])*
        ///
        /// Make one with `.into()`. A name that the game does not have is a fault when it is used or stored.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(Text);

        impl Name for $name {
            type Id = $id;
            const KIND: &str = <$id>::KIND;
        }

        impl $name {
            #[allow(dead_code, reason = "the engine gives no names of some kinds")]
            pub(crate) fn of(program: &Program, id: $id) -> Self {
                Self(Text::known::<Self>(program, id.to_slot()))
            }
        }

        impl From<&'static str> for $name {
            fn from(name: &'static str) -> Self {
                Self(Text::Written(name.into()))
            }
        }

        impl From<String> for $name {
            fn from(name: String) -> Self {
                Self(Text::Written(name.into()))
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                self.0.as_str()
            }
        }

        names!(@as_name $name: $name, &$name, &&$name, &mut $name);

        impl_in_place!(for $name, $id, <$id>::from_slot, <$id>::to_slot);

        impl_data!(
            for $name, 1, |_| <$id>::PATTERN,
            |slots, source| Ok(Self(Text::known::<Self>(source.program, slots[0]))),
            |name, _, sink| slots[0] = name.0.id::<Self>(sink.program)?.to_slot(),
        );
    )*};
    (@as_name $name:ident: $($ty:ty),*) => {$(
        impl AsName<$name> for $ty {
            #[inline]
            fn name_id(&self, view: &View<'_>) -> Result<<$name as Name>::Id, Fault> {
                self.0.id::<$name>(view.cx.program)
            }
        }
    )*};
}

names! {
    /// The name of a breed, as a field. Breed files and scripts that set one are checked before the game runs.
    Breed: BreedId;
    /// The name of a group.
    Group: GroupId;
    /// The path of an image under `sprites/`.
    Image: ImageId;
    /// The path of a sound under `sounds/`.
    Sound: SoundId;
    /// The path of a map under `maps/`.
    Map: MapId;
    /// The path of a font under `fonts/`.
    Font: FontId;
    /// The name of a style in the theme.
    UiStyle: runewheel_ui::UiStyleId;
    /// The name of an action in the manifest's `[input]`.
    Action: ActionId;
}
