//! Owners and what is attached to them, which follows, pauses, hides and dies with them.

use std::num::NonZeroU64;

use crate::{ActorId, ActorRef, Life, Row, World};

/// The most owners above an actor. This bounds the work of asking whether an actor is paused.
pub(crate) const MAX_OWNERS: usize = 32;

impl World {
    /// The actor, its owner, that one's owner, and so on.
    #[inline]
    pub fn with_owners(&self, row: Row) -> impl Iterator<Item = ActorRef<'_>> {
        std::iter::successors(Some(self.at(row)), |actor| Some(self.at(self.row(actor.owner()?)?)))
    }

    /// Whether any actor has an owner.
    #[inline]
    pub fn has_attachments(&self) -> bool {
        !self.owned.is_empty()
    }

    /// Each attached actor, with its owner.
    pub fn attachments(&self) -> impl Iterator<Item = (Row, Row)> {
        self.owned.keys().filter_map(|&(owner, child)| self.row(child).zip(self.row(owner)))
    }

    /// The rows of an owner's children, from the id `from` on.
    pub(crate) fn children(&self, owner: ActorId, from: u64) -> impl Iterator<Item = Row> {
        self.owned
            .range((owner, ActorId(from))..=(owner, ActorId(u64::MAX)))
            .filter_map(|(&(_, child), _)| self.row(child))
    }

    #[inline]
    pub(crate) fn each_child(&mut self, owner: Row, visit: impl Fn(&mut Self, Row)) {
        let (id, mut from) = (self[owner].id, 0);
        while !self.owned.is_empty()
            && let Some(child) = { self.children(id, from).next() }
        {
            from = self[child].id.0 + 1;
            visit(self, child);
        }
    }

    /// Whether an actor is listed and drawn: it is alive, and it and its owners are active.
    #[inline]
    pub fn is_present(&self, row: Row) -> bool {
        self[row].is_alive() && !self.has_in_lineage(row, |actor| !actor.is_active())
    }

    /// Whether an actor or one of its owners is inactive or in a paused group.
    #[inline]
    pub fn is_paused(&self, row: Row) -> bool {
        self.has_in_lineage(row, |it| !it.is_active() || it.group().is_some_and(|group| self.is_group_paused(group)))
    }

    /// Whether an actor or one of its owners passes a test. Most have no owner, so the walk is kept out of line.
    #[inline(always)]
    fn has_in_lineage(&self, row: Row, test: impl Fn(ActorRef<'_>) -> bool) -> bool {
        test(self.at(row)) || (self[row].owner.is_some() && self.has_owner(row, &test))
    }

    #[inline(never)]
    fn has_owner(&self, row: Row, test: &dyn Fn(ActorRef<'_>) -> bool) -> bool {
        self.with_owners(row).skip(1).any(test)
    }

    /// Marks a living actor, and all that it owns, as [`Life::Destroyed`] or [`Life::Unloaded`].
    pub fn doom(&mut self, row: Row, life: Life) {
        if self[row].is_alive() {
            self[row].life = life;
            self.doomed.push(self[row].id);
            self.wake(row);
            self.each_child(row, |world, child| world.doom(child, life));
        }
    }

    /// Makes `owner` the owner of `child`, and returns how many actors were looked at.
    pub fn attach(&mut self, child: Row, owner: Row) -> Result<usize, String> {
        let id = self[child].id;
        if self.with_owners(owner).any(|actor| actor.id == id) {
            return Err("an actor cannot be attached to itself, or to something that it owns".into());
        }
        let mut level = vec![child];
        let mut seen = 0;
        let mut depth = self.with_owners(owner).count();
        while !level.is_empty() {
            if depth > MAX_OWNERS {
                return Err(format!("an actor cannot have more than {MAX_OWNERS} owners above it"));
            }
            (seen, depth) = (seen + level.len(), depth + 1);
            level = level.iter().flat_map(|&row| self.children(self[row].id, 0)).collect();
        }
        self.detach(child);
        self[child].owner = NonZeroU64::new(self[owner].id.0);
        self.owned.insert((self[owner].id, id), self.at(owner).place());
        self.wake_with_children(child);
        if !self[owner].is_alive() {
            self.doom(child, self[owner].life);
        }
        Ok(seen)
    }

    /// Frees an actor from its owner, if it has one.
    pub fn detach(&mut self, child: Row) {
        if let Some(owner) = self[child].owner.take() {
            self.owned.remove(&(ActorId(owner.get()), self[child].id));
        }
    }

    /// Moves each attached actor as far as its owner has moved, so it keeps whatever offset it has given itself.
    pub fn follow(&mut self) {
        let now = |owner: ActorId| self.row(owner).map(|row| self.at(row).place());
        if self.owned.iter().all(|(&(owner, _), &anchor)| now(owner).is_none_or(|it| it == anchor)) {
            return;
        }
        let children = self.owned.keys().filter_map(|&(_, child)| self.row(child));
        let mut children: Vec<_> = children.map(|row| (self.with_owners(row).count(), row)).collect();
        children.sort_unstable();
        for (_, row) in children {
            let Some(owner) = self[row].owner().filter(|_| self[row].born < self.tick && self[row].is_alive()) else {
                continue;
            };
            let (id, Some(now)) = (self[row].id, self.row(owner).map(|owner| self.at(owner).place())) else { continue };
            if let Some(anchor) = self.owned.get_mut(&(owner, id)).filter(|anchor| **anchor != now) {
                let step = now - std::mem::replace(anchor, now);
                self.set_place(row, self.at(row).place() + step);
            }
        }
    }
}
