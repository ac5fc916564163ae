//! Owners and what is attached to them, which follows, pauses, hides and dies with them.

use glam::DVec3;

use crate::{Actor, ActorId, Attachment, Life, Row, World};

/// The most owners above an actor. It bounds the work of asking whether one is paused.
pub(crate) const MAX_OWNERS: usize = 32;

impl World {
    /// The actor, its owner, that one's owner, and so on.
    #[inline]
    pub(crate) fn lineage(&self, row: Row) -> impl Iterator<Item = &Actor> {
        std::iter::successors(Some(&self[row]), |actor| Some(&self[self.row(actor.owner()?)?]))
    }

    fn children(&self, owner: ActorId) -> impl Iterator<Item = Row> {
        self.owned.range((owner, ActorId(0))..=(owner, ActorId(u64::MAX))).filter_map(|&(_, child)| self.row(child))
    }

    /// Whether it is listed and drawn: it is alive, and it and its owners are active.
    #[inline]
    pub fn is_present(&self, row: Row) -> bool {
        self[row].is_alive() && self.lineage(row).all(Actor::is_active)
    }

    /// Whether it or an owner is inactive or in a paused group.
    #[inline]
    pub fn is_paused(&self, row: Row) -> bool {
        self.lineage(row).any(|actor| !actor.is_active() || self.groups[self.group_index(actor.group)].is_paused)
    }

    /// Marks a living actor, and all that it owns, as [`Life::Destroyed`] or [`Life::Unloaded`].
    pub fn doom(&mut self, row: Row, life: Life) {
        if self[row].is_alive() {
            self[row].life = life;
            self.doomed.push(self[row].id);
            self.children(self[row].id).collect::<Vec<_>>().into_iter().for_each(|child| self.doom(child, life));
        }
    }

    /// Makes `owner` the owner of `child`, and returns how many actors were looked at.
    pub fn attach(&mut self, child: Row, owner: Row) -> Result<usize, String> {
        let id = self[child].id;
        if self.lineage(owner).any(|actor| actor.id == id) {
            return Err("an actor cannot be attached to itself, or to something that it owns".into());
        }
        let (mut level, mut seen, mut depth) = (vec![child], 0, self.lineage(owner).count());
        while !level.is_empty() {
            if depth > MAX_OWNERS {
                return Err(format!("an actor cannot have more than {MAX_OWNERS} owners above it"));
            }
            (seen, depth) = (seen + level.len(), depth + 1);
            level = level.iter().flat_map(|&row| self.children(self[row].id)).collect();
        }
        self.detach(child);
        self[child].attachment = Some(Attachment { owner: self[owner].id, anchor: self[owner].place().into() });
        self.owned.insert((self[owner].id, id));
        if !self[owner].is_alive() {
            self.doom(child, self[owner].life);
        }
        Ok(seen)
    }

    /// Frees an actor from its owner, if it has one.
    pub fn detach(&mut self, child: Row) {
        if let Some(Attachment { owner, .. }) = self[child].attachment.take() {
            self.owned.remove(&(owner, self[child].id));
        }
    }

    /// Moves each attached actor as far as its owner has moved, so it keeps whatever offset it has given itself.
    pub fn follow(&mut self) {
        let children = self.owned.iter().filter_map(|&(_, child)| self.row(child));
        let mut children: Vec<_> = children.map(|row| (self.lineage(row).count(), row)).collect();
        children.sort_unstable();
        for (_, row) in children {
            let Some(Attachment { owner, anchor }) = self[row].attachment else { continue };
            let Some(now) = self.row(owner).map(|owner| self[owner].place()) else { continue };
            if self[row].born < self.tick && self[row].is_alive() {
                let place = self[row].place() + (now - DVec3::from(anchor));
                self[row].set_place(place);
                self[row].attachment = Some(Attachment { owner, anchor: now.into() });
            }
        }
    }
}
