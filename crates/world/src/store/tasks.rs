//! Waiting fibers. All lie in one pool, linked into a queue for each component, oldest first.
//!
//! A task is unlinked only by the walk over its own queue, so a script that runs in the middle of that walk may add
//! and cancel tasks freely.

use std::collections::BTreeMap;

use runewheel_vm::{Fiber, Outcome};

use crate::{ActorId, Row, World};

/// The logical bytes of a task, besides its fiber.
const TASK_SIZE: usize = 32;
/// The `due` of a task that will not resume.
const NEVER: u64 = u64::MAX;

/// A position in the pool, plus one.
pub(crate) type Link = Option<std::num::NonZeroU32>;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Queue {
    first: Link,
    last: Link,
}

/// A fiber that waits.
#[derive(Clone, Debug, Default)]
pub struct Task {
    /// The fiber, with its stack of calls.
    pub fiber: Fiber,
    /// The tick in which the fiber resumes.
    pub due: u64,
    /// The tick in which the fiber began to wait. This only matters until that tick ends.
    pub(crate) since: u64,
    /// The number that `fork` gave the fiber, or 0.
    pub fork: u64,
    pub(crate) next: Link,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Tasks {
    pub(crate) pool: Vec<Task>,
    pub(crate) free: Vec<Link>,
    /// The fibers that no component owns.
    pub(crate) game: Queue,
    /// The forked fibers that have not ended, with their tasks once they wait, and their actors.
    pub(crate) forks: BTreeMap<u64, (Link, Option<ActorId>)>,
    pub(crate) forked: u64,
    /// How many tasks will resume, and their logical bytes.
    pub(crate) waiting: usize,
    pub(crate) size: usize,
}

/// The owner of a fiber.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FiberOwner {
    /// The game itself, for a fiber that was started outside any component.
    Game,
    /// The component at this position of this actor.
    Component(Row, usize),
}

/// A place in a queue for a fiber that is about to start, and that only needs it if it comes to wait.
#[derive(Clone, Copy)]
pub struct Ticket {
    fiber_owner: FiberOwner,
    /// The queue's last task when the ticket was taken. Whatever is added behind it in the meantime is younger.
    after: Link,
    /// The number that scripts know a forked fiber by, or 0.
    pub fork: u64,
}

/// A walk over one queue.
pub struct Cursor {
    fiber_owner: FiberOwner,
    before: Link,
    at: Link,
}

impl Cursor {
    /// A cursor on a task that is alone in its queue.
    #[inline]
    pub(crate) fn at(fiber_owner: FiberOwner, at: Link) -> Self {
        Self { fiber_owner, before: None, at }
    }
}

impl Task {
    /// The tick at which the task's queue must next be walked. A cancelled task is to be unlinked at once.
    #[inline]
    pub(crate) fn next_look(&self) -> u64 {
        if self.due == NEVER { 0 } else { self.due }
    }
}

impl Tasks {
    #[inline]
    fn get(&mut self, link: Link) -> Option<&mut Task> {
        Some(&mut self.pool[link?.get() as usize - 1])
    }

    /// The tasks of a queue that will resume.
    pub(crate) fn iter(&self, queue: Queue) -> impl Iterator<Item = &Task> {
        self.linked(queue).map(|(_, task)| task).filter(|task| task.due != NEVER)
    }

    /// Every task of a queue with its link, cancelled ones included.
    #[inline]
    pub(crate) fn linked(&self, queue: Queue) -> impl Iterator<Item = (Link, &Task)> {
        let get = |link: Link| Some((link, &self.pool[link?.get() as usize - 1]));
        std::iter::successors(get(queue.first), move |(_, task)| get(task.next))
    }

    /// Moves a queue's tasks that will resume from a former pool to the end of this one, and gives their new queue.
    #[inline]
    pub(crate) fn adopt(&mut self, former: &mut [Task], queue: Queue) -> Queue {
        let (mut link, mut queue) = (queue.first, Queue::default());
        while let Some(mut task) = link.map(|at| std::mem::take(&mut former[at.get() as usize - 1])) {
            link = task.next.take();
            if task.due != NEVER {
                let new = std::num::NonZeroU32::new(self.pool.len() as u32 + 1);
                if let Some(last) = self.get(queue.last) {
                    last.next = new;
                }
                if let Some((at, _)) = self.forks.get_mut(&task.fork) {
                    *at = new;
                }
                queue = Queue { first: queue.first.or(new), last: new };
                self.pool.push(task);
            }
        }
        queue
    }

    /// Ends a task, which stays linked, and returns the next.
    fn cancel(&mut self, link: Link) -> Link {
        let task = self.get(link)?;
        let fiber = std::mem::take(&mut task.fiber);
        let fork = std::mem::take(&mut task.fork);
        let next = task.next;
        if std::mem::replace(&mut task.due, NEVER) != NEVER {
            self.size -= TASK_SIZE + fiber.size();
            self.waiting -= 1;
        }
        if fork != 0 {
            self.forks.remove(&fork);
        }
        next
    }

    /// Ends a task that has been unlinked, and returns the next.
    fn remove(&mut self, link: Link) -> Link {
        self.free.push(link);
        self.cancel(link)
    }

    /// Makes each task that a component owns wait a tick longer.
    pub(crate) fn postpone(&mut self) {
        let games = Vec::from_iter(self.linked(self.game).map(|(link, task)| (link, task.due)));
        self.pool.iter_mut().for_each(|task| task.due = task.due.saturating_add(1));
        for (link, due) in games {
            self.get(link).into_iter().for_each(|task| task.due = due);
        }
    }

    pub(crate) fn cancel_all(&mut self, queue: Queue) {
        let mut link = queue.first;
        while link.is_some() {
            link = self.cancel(link);
        }
    }
}

impl World {
    #[inline]
    fn queue(&mut self, fiber_owner: FiberOwner) -> &mut Queue {
        match fiber_owner {
            FiberOwner::Game => &mut self.tasks.game,
            FiberOwner::Component(row, instance) => &mut self.instances_mut(row)[instance].tasks,
        }
    }

    /// The link that follows `link` in a queue, or with `None` the first.
    #[inline]
    fn after(&mut self, fiber_owner: FiberOwner, link: Link) -> &mut Link {
        match link {
            Some(link) => &mut self.tasks.pool[link.get() as usize - 1].next,
            None => &mut self.queue(fiber_owner).first,
        }
    }

    /// How many fibers are waiting.
    pub fn waiting(&self) -> usize {
        self.tasks.waiting
    }

    /// A fiber owner's waiting fibers, oldest first.
    pub fn tasks(&self, fiber_owner: FiberOwner) -> impl Iterator<Item = &Task> {
        self.tasks.iter(self.queue_of(fiber_owner))
    }

    fn queue_of(&self, fiber_owner: FiberOwner) -> Queue {
        if let FiberOwner::Component(row, instance) = fiber_owner {
            self.at(row).instances()[instance].tasks
        } else {
            self.tasks.game
        }
    }

    /// Replaces each of an owner's fibers for which `replace` gives another. The new fiber is due in the next tick.
    pub fn replace_fibers(&mut self, fiber_owner: FiberOwner, replace: impl Fn(&Fiber) -> Option<Fiber>) {
        let waiting = self.tasks.linked(self.queue_of(fiber_owner)).filter(|(_, task)| task.due != NEVER);
        for (link, fiber) in Vec::from_iter(waiting.filter_map(|(link, task)| Some((link, replace(&task.fiber)?)))) {
            let (due, size) = (self.tick + 1, fiber.size());
            let Some(task) = self.tasks.get(link) else { continue };
            let old = std::mem::replace(&mut task.fiber, fiber);
            task.due = due;
            self.tasks.size = self.tasks.size + size - old.size();
        }
        if let FiberOwner::Component(row, _) = fiber_owner {
            self.wake(row);
        }
    }

    /// Gives a fiber owner a saved fiber, as its youngest.
    pub fn requeue(&mut self, fiber_owner: FiberOwner, fiber: Fiber, due: u64, fork: u64) -> Result<(), &'static str> {
        let ticks = due.saturating_sub(self.tick);
        if ticks > i64::MAX as u64 || fork > self.tasks.forked || self.tasks.forks.contains_key(&fork) {
            return Err("a waiting script has an impossible time or number");
        }
        let ticket = if fork == 0 { self.ticket(fiber_owner) } else { self.numbered_ticket(fiber_owner, fork) };
        self.redeem(ticket, fiber, Outcome::Waits(ticks));
        Ok(())
    }

    /// Every waiting fiber, in no particular order.
    pub fn fibers(&self) -> impl Iterator<Item = &Fiber> {
        self.tasks.pool.iter().map(|task| &task.fiber)
    }

    /// A ticket for a handler.
    #[inline]
    pub fn ticket(&mut self, fiber_owner: FiberOwner) -> Ticket {
        Ticket { fiber_owner, after: self.queue(fiber_owner).last, fork: 0 }
    }

    /// A ticket for a fiber that scripts can ask about and cancel.
    pub fn fork_ticket(&mut self, fiber_owner: FiberOwner) -> Ticket {
        self.tasks.forked += 1;
        self.numbered_ticket(fiber_owner, self.tasks.forked)
    }

    fn numbered_ticket(&mut self, fiber_owner: FiberOwner, fork: u64) -> Ticket {
        let actor = if let FiberOwner::Component(row, _) = fiber_owner { Some(self[row].id) } else { None };
        self.tasks.forks.insert(fork, (None, actor));
        Ticket { fork, ..self.ticket(fiber_owner) }
    }

    /// Keeps a fiber that has run for the first time, if it waits and is still wanted.
    #[inline]
    pub fn redeem(&mut self, Ticket { fiber_owner, after, fork }: Ticket, fiber: Fiber, outcome: Outcome) {
        let entry = if fork == 0 { Some(None) } else { self.tasks.forks.remove(&fork).map(|(_, actor)| actor) };
        let (Outcome::Waits(ticks), Some(actor)) = (outcome, entry) else { return };
        let link = self.tasks.free.pop().unwrap_or_else(|| {
            self.tasks.pool.push(Task::default());
            std::num::NonZeroU32::new(self.tasks.pool.len() as u32)
        });
        let next = std::mem::replace(self.after(fiber_owner, after), link);
        if next.is_none() {
            self.queue(fiber_owner).last = link;
        }
        if fork != 0 {
            self.tasks.forks.insert(fork, (link, actor));
        }
        self.tasks.size += TASK_SIZE + fiber.size();
        self.tasks.waiting += 1;
        if let Some(task) = self.tasks.get(link) {
            *task = Task { fiber, due: self.tick + ticks, since: self.tick, fork, next };
        }
        if let FiberOwner::Component(row, _) = fiber_owner {
            self.wake(row);
        }
    }

    /// A forked fiber, while it waits.
    pub fn forked(&self, fork: u64) -> Option<&Task> {
        Some(&self.tasks.pool[self.tasks.forks.get(&fork)?.0?.get() as usize - 1])
    }

    /// Whether a forked fiber has ended, or will never resume.
    pub fn is_done(&self, fork: u64) -> bool {
        let is_alive = |actor| self.row(actor).is_some_and(|row| self[row].is_alive());
        !self.tasks.forks.get(&fork).is_some_and(|&(_, actor)| actor.is_none_or(is_alive))
    }

    /// Sees to it that a forked fiber never resumes.
    pub fn cancel(&mut self, fork: u64) {
        if let Some((link, actor)) = self.tasks.forks.remove(&fork) {
            self.tasks.cancel(link);
            if let Some(row) = actor.and_then(|id| self.row(id)) {
                self.wake(row);
            }
        }
    }

    /// Ends every fiber that a fiber owner has forked.
    pub fn cancel_forks(&mut self, fiber_owner: FiberOwner) {
        let forks = Vec::from_iter(self.tasks(fiber_owner).map(|task| task.fork));
        forks.into_iter().for_each(|fork| self.cancel(fork));
    }

    /// Starts a walk over an owner's fibers, unless it has none.
    #[inline]
    pub fn walk(&mut self, fiber_owner: FiberOwner) -> Option<Cursor> {
        self.queue(fiber_owner).first.map(|_| Cursor { fiber_owner, before: None, at: None })
    }

    /// Goes to the next fiber that is due, if there is one, which is then to be resumed in its place.
    ///
    /// With `is_paused` none is due, and this tick does not count towards their waits.
    #[inline]
    pub fn next_due(&mut self, cursor: &mut Cursor, is_paused: bool) -> Option<()> {
        loop {
            let now = self.tick;
            let link = *self.after(cursor.fiber_owner, cursor.before);
            let task = self.tasks.get(link)?;
            if task.due == NEVER {
                let next = self.tasks.remove(link);
                *self.after(cursor.fiber_owner, cursor.before) = next;
                if next.is_none() {
                    self.queue(cursor.fiber_owner).last = cursor.before;
                }
            } else if is_paused || task.due > now {
                task.due += u64::from(is_paused && task.since < now);
                cursor.before = link;
            } else {
                cursor.at = link;
                return Some(());
            }
        }
    }

    /// The fiber that a walk stands on.
    #[inline]
    pub fn fiber(&mut self, cursor: &Cursor) -> &mut Fiber {
        &mut self.tasks.get(cursor.at).expect("it stands on one").fiber
    }

    /// Moves a cursor past the fiber that has just run, whose size was `size`. Gives the tick at which it is next due.
    #[inline]
    pub fn pass(&mut self, cursor: &mut Cursor, size: usize, outcome: Outcome) -> Option<u64> {
        let task = &mut self.tasks.pool[cursor.at?.get() as usize - 1];
        if task.due != NEVER {
            self.tasks.size = self.tasks.size + task.fiber.size() - size;
        }
        match outcome {
            Outcome::Waits(ticks) if task.due != NEVER => {
                task.due = self.tick + ticks;
                task.since = self.tick;
                cursor.before = cursor.at;
                Some(task.due)
            }
            _ => self.tasks.cancel(cursor.at).and(None),
        }
    }
}
