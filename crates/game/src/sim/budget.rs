//! What the game's scripts, and each mod's, may use in a tick. Passing a limit makes the costliest of their components
//! rest on every actor, and takes its share off the books, so the others go on. Fuel also has a ceiling, one for the game
//! and one for all mods together, from which nothing is taken off.

use runewheel_content::Limits;
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault, Severity};
use runewheel_world::builtin::ACTOR;
use runewheel_world::{FiberOwner, Scope};

use super::GameHost;
use crate::cartridge::Cartridge;

/// The number of the game's own budget. Its mods' follow, in the order in which they load.
pub(crate) const GAME: usize = 0;

/// The bytes that a component may allocate in a tick while it is to blame for too much memory being held.
const RATION: u64 = 4096;

/// The fuel of each call between the ceiling and the point at which nothing more runs.
const PITTANCE: u64 = 10_000;

/// Whose budget each thing is on.
#[derive(Default)]
pub(crate) struct Owners {
    pub(crate) count: usize,
    pub(crate) components: Vec<usize>,
    pub(crate) breeds: Vec<usize>,
    pub(crate) functions: Vec<usize>,
    /// What stands for each budget in the player's data: under its name, and then under those that it has had.
    pub(crate) data: Vec<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Fuel,
    Allocation,
    Spawns,
    Output,
}

impl Resource {
    const ALL: [Self; 4] = [Self::Fuel, Self::Allocation, Self::Spawns, Self::Output];

    /// The resource's limit, the key that sets that, and what passing it means.
    #[inline]
    fn limit(self, limits: &Limits) -> (u64, &'static str, &'static str) {
        match self {
            Self::Fuel => (limits.tick_fuel, "tick_fuel", "scripts ran too long in one tick"),
            Self::Allocation => (limits.tick_allocation, "tick_allocation", "scripts allocated too much in one tick"),
            Self::Spawns => (limits.tick_spawns, "tick_spawns", "too many actors were spawned in one tick"),
            Self::Output => (limits.tick_output, "tick_output", "too much was printed in one tick"),
        }
    }
}

#[derive(Clone)]
struct Account {
    used: [u64; 4],
    budget: usize,
}

impl Account {
    /// The budget that a resource is booked to. There is one memory, so all allocation is on the game's.
    #[inline]
    fn budget(&self, resource: Resource) -> usize {
        if let Resource::Allocation = resource { GAME } else { self.budget }
    }
}

/// What has been used in this tick, by [`Resource`].
#[derive(Clone)]
pub(crate) struct Ledger {
    /// Each component's account, by [`ComponentId`]. What runs outside any component is booked to [`ACTOR`].
    accounts: Vec<Account>,
    /// The sums of the accounts, by budget.
    totals: Vec<[u64; 4]>,
    /// All the fuel that has been burnt in this tick, and what has been taken off the game's budget.
    burnt: u64,
    forgiven: u64,
    pub(crate) is_overdrawn: bool,
    /// The fuel that is left for the whole run.
    pub(crate) reserve: u64,
}

impl Ledger {
    pub(crate) fn new(cartridge: &Cartridge) -> Self {
        let accounts = cartridge.owners.components.iter().map(|&budget| Account { used: [0; 4], budget }).collect();
        Self {
            accounts,
            totals: vec![[0; 4]; cartridge.owners.count],
            burnt: 0,
            forgiven: 0,
            is_overdrawn: false,
            reserve: i64::MAX as u64,
        }
    }

    pub(crate) fn start_tick(&mut self) {
        for account in &mut self.accounts {
            account.used = [0; 4];
        }
        self.totals.fill([0; 4]);
        (self.burnt, self.forgiven) = (0, 0);
    }

    /// The account that has used the most of a budget, if any has used some.
    pub(crate) fn costliest(&self, resource: Resource, budget: usize) -> Option<ComponentId> {
        let accounts = self.accounts.iter().enumerate().filter(|(_, account)| account.budget(resource) == budget);
        let used = accounts.map(|(id, account)| (id, account.used[resource as usize]));
        used.filter(|&(_, used)| used > 0).max_by_key(|&(_, used)| used).map(|(id, _)| ComponentId::at(id))
    }

    /// The account that has used the most of a budget, if that budget is past `limit`.
    fn culprit(&self, resource: Resource, budget: usize, limit: u64) -> Option<ComponentId> {
        (self.totals[budget][resource as usize] > limit).then(|| self.costliest(resource, budget))?
    }

    /// The fuel that the game's own budget has used in this tick.
    pub(crate) fn total_fuel(&self) -> u64 {
        self.totals[GAME][Resource::Fuel as usize]
    }

    /// The fuel that each component has used in this tick.
    pub(crate) fn fuel(&self) -> impl Iterator<Item = (ComponentId, u64)> {
        self.accounts.iter().enumerate().map(|(id, it)| (ComponentId::at(id), it.used[Resource::Fuel as usize]))
    }

    fn close(&mut self, account: ComponentId) {
        let account = &mut self.accounts[account.index()];
        if account.budget == GAME {
            self.forgiven += account.used[Resource::Fuel as usize];
        }
        for resource in Resource::ALL {
            let budget = account.budget(resource);
            self.totals[budget][resource as usize] -= std::mem::take(&mut account.used[resource as usize]);
        }
    }
}

impl GameHost {
    /// The fuel and the bytes for one run of a handler or a fiber.
    #[inline]
    pub(crate) fn grant(&self) -> (i64, usize) {
        (self.limits.fuel.min(self.ledger.reserve) as i64, self.limits.allocation.try_into().unwrap_or(usize::MAX))
    }

    /// Begins a run for a fiber owner, and gives the fuel and the bytes that it starts with.
    #[inline(always)]
    pub(crate) fn open(&mut self, fiber_owner: FiberOwner, account: ComponentId) -> (i64, usize) {
        let (mut fuel, mut bytes) = self.grant();
        if !self.world.hoarders.is_empty() {
            bytes = bytes.min(self.ration(account));
        }
        if self.is_strained() {
            fuel = fuel.min(self.headroom(self.budget_of(account)));
        }
        self.fiber_owner = fiber_owner;
        (fuel, bytes)
    }

    /// Books what a run has used of its grant.
    #[inline(always)]
    pub(crate) fn settle(&mut self, account: ComponentId, grant: (i64, usize), left: (i64, usize)) {
        self.book(account, Resource::Fuel, grant.0.abs_diff(left.0));
        if let allocated @ 1.. = grant.1 - left.1 {
            self.book(account, Resource::Allocation, allocated as u64);
        }
    }

    /// The bytes that a component may still allocate in this tick, as far as the memory that is held decides.
    #[cold]
    pub(crate) fn ration(&self, account: ComponentId) -> usize {
        let used = self.ledger.accounts[account.index()].used[Resource::Allocation as usize];
        match self.world.hoarders.contains(&account) {
            true if self.world.memory_excess < self.limits.memory => RATION.saturating_sub(used) as usize,
            true => 0,
            false => usize::MAX,
        }
    }

    #[inline]
    pub(crate) fn account(&self, fiber_owner: FiberOwner) -> ComponentId {
        if let FiberOwner::Component(row, instance) = fiber_owner {
            self.world.at(row).instances()[instance].component
        } else {
            ACTOR
        }
    }

    /// Readies the fields of a fiber owner that is about to run, and gives its account.
    #[inline]
    pub(crate) fn focus_on(&mut self, fiber_owner: FiberOwner) -> ComponentId {
        if let FiberOwner::Component(row, instance) = fiber_owner { self.world.focus_on(row, instance) } else { ACTOR }
    }

    #[inline(always)]
    pub(crate) fn book(&mut self, account: ComponentId, resource: Resource, amount: u64) {
        let ledger = &mut self.ledger;
        let account = &mut ledger.accounts[account.index()];
        let total = &mut ledger.totals[account.budget(resource)][resource as usize];
        account.used[resource as usize] += amount;
        *total += amount;
        if *total > resource.limit(&self.limits).0 {
            std::hint::cold_path();
            ledger.is_overdrawn = true;
        }
        if let Resource::Fuel = resource {
            ledger.reserve = ledger.reserve.saturating_sub(amount);
            ledger.burnt += amount;
        }
    }

    /// Whether so much fuel has been burnt in this tick that a ceiling may be near.
    #[inline(always)]
    pub(crate) fn is_strained(&self) -> bool {
        self.ledger.burnt > self.limits.tick_fuel
    }

    /// The budget that a component is on.
    pub(crate) fn budget_of(&self, account: ComponentId) -> usize {
        self.ledger.accounts[account.index()].budget
    }

    /// The most fuel that a call on a budget can have under its ceiling. Just past that there is still enough for the
    /// handlers that do little.
    #[cold]
    pub(crate) fn headroom(&self, budget: usize) -> i64 {
        let game = self.ledger.total_fuel() + self.ledger.forgiven;
        let burnt = if budget == GAME { game } else { self.ledger.burnt - game };
        let ceiling = self.limits.tick_fuel.saturating_add(self.limits.fuel.saturating_mul(2));
        let least = if burnt < ceiling.saturating_add(self.limits.fuel / 2) { PITTANCE } else { 0 };
        ceiling.saturating_sub(burnt).max(least).min(i64::MAX as u64) as i64
    }

    /// The fuel for a call that the game's code makes of a mod's function.
    pub(crate) fn guest_grant(&self, budget: usize) -> i64 {
        let left = self.limits.tick_fuel.saturating_sub(self.ledger.totals[budget][Resource::Fuel as usize]);
        self.grant().0.min(left as i64).min(self.headroom(budget))
    }

    /// Books what such a call has burnt, which is no more than its grant.
    pub(crate) fn book_guest(&mut self, budget: usize, fuel: u64) {
        self.ledger.totals[budget][Resource::Fuel as usize] += fuel;
        self.ledger.burnt += fuel;
    }

    /// Books something that the running script is about to use. It faults if that script is the one to be stopped.
    pub(crate) fn spend(&mut self, resource: Resource, amount: u64) -> Result<(), Fault> {
        let account = self.account(self.fiber_owner);
        self.book(account, resource, amount);
        let (limit, key, problem) = resource.limit(&self.limits);
        if self.ledger.culprit(resource, self.ledger.accounts[account.index()].budget(resource), limit) == Some(account)
        {
            return Err(Fault::of(Severity::Exhausted, self.stop(account, problem, key)));
        }
        self.enforce_budget();
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn enforce_budget(&mut self) {
        if self.ledger.is_overdrawn {
            self.stop_culprits();
        }
    }

    #[cold]
    fn stop_culprits(&mut self) {
        self.ledger.is_overdrawn = false;
        for resource in Resource::ALL {
            let (limit, key, problem) = resource.limit(&self.limits);
            for budget in 0..self.ledger.totals.len() {
                while let Some(account) = self.ledger.culprit(resource, budget, limit) {
                    self.stop_and_report(account, problem, key);
                }
            }
        }
    }

    #[cold]
    pub(crate) fn stop_and_report(&mut self, account: ComponentId, problem: &str, key: &str) {
        let span =
            self.cartridge.handlers[account.index()].foremost().map(|handler| self.cartridge.program.span(handler));
        let error = Diagnostic::new(span, self.stop(account, problem, key));
        self.report(error);
    }

    /// Makes a component rest on every actor, those to come included, and returns the message that says so.
    #[cold]
    fn stop(&mut self, account: ComponentId, problem: &str, key: &str) -> String {
        self.ledger.close(account);
        let seconds = self.world.rest(account, Scope::Everyone, self.cartridge.manifest.tick_rate);
        if account == ACTOR {
            return format!("{problem} (limits.{key})");
        }
        let name = self.cartridge.describe(account);
        format!("{problem} (limits.{key}), so {name} rests on every actor for {seconds} s")
    }
}
