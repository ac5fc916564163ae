//! What all scripts together may use in a tick. Passing a limit switches off the costliest component on every actor,
//! and takes its share off the books, so the others go on.

use runewheel_content::Limits;
use runewheel_lang::Diagnostic;
use runewheel_vm::{ComponentId, Fault};
use runewheel_world::Keeper;
use runewheel_world::builtin::ACTOR;

use crate::stage::Stage;

#[derive(Clone, Copy)]
pub(crate) enum Resource {
    Fuel,
    Allocation,
    Spawns,
    Output,
}

impl Resource {
    const ALL: [Self; 4] = [Self::Fuel, Self::Allocation, Self::Spawns, Self::Output];

    /// Its limit, the key that sets that, and what passing it means.
    fn limit(self, limits: &Limits) -> (u64, &'static str, &'static str) {
        match self {
            Self::Fuel => (limits.tick_fuel, "tick_fuel", "scripts ran too long in one tick"),
            Self::Allocation => (limits.tick_allocation, "tick_allocation", "scripts allocated too much in one tick"),
            Self::Spawns => (limits.tick_spawns, "tick_spawns", "too many actors were spawned in one tick"),
            Self::Output => (limits.tick_output, "tick_output", "too much was printed in one tick"),
        }
    }
}

/// What has been used in this tick, by [`Resource`].
#[derive(Clone)]
pub(crate) struct Ledger {
    /// By [`ComponentId`]. What runs outside any component is booked to [`ACTOR`].
    accounts: Vec<[u64; 4]>,
    total: [u64; 4],
    is_overdrawn: bool,
    /// The fuel that is left for the whole run.
    pub(crate) reserve: i64,
}

impl Ledger {
    pub(crate) fn new(components: usize) -> Self {
        Self { accounts: vec![[0; 4]; components], total: [0; 4], is_overdrawn: false, reserve: i64::MAX }
    }

    pub(crate) fn start_tick(&mut self) {
        self.accounts.fill([0; 4]);
        self.total = [0; 4];
    }

    /// The account that has used the most, if any has used some.
    pub(crate) fn costliest(&self, resource: Resource) -> Option<ComponentId> {
        let used = self.accounts.iter().map(|account| account[resource as usize]).enumerate();
        used.filter(|&(_, used)| used > 0).max_by_key(|&(_, used)| used).map(|(id, _)| ComponentId::at(id))
    }

    pub(crate) fn total_fuel(&self) -> u64 {
        self.total[Resource::Fuel as usize]
    }

    /// The fuel that each component has used in this tick.
    pub(crate) fn fuel(&self) -> impl Iterator<Item = (ComponentId, u64)> {
        self.accounts.iter().enumerate().map(|(id, account)| (ComponentId::at(id), account[Resource::Fuel as usize]))
    }

    fn close(&mut self, account: ComponentId) {
        let used = std::mem::take(&mut self.accounts[account.index()]);
        self.total.iter_mut().zip(used).for_each(|(total, used)| *total -= used);
    }
}

impl Stage {
    /// The fuel and the bytes for one run of a handler or a fiber.
    #[inline]
    pub(crate) fn grant(&self) -> (i64, usize) {
        ((self.limits.fuel as i64).min(self.ledger.reserve), self.limits.allocation.try_into().unwrap_or(usize::MAX))
    }

    #[inline]
    pub(crate) fn account(&self, keeper: Keeper) -> ComponentId {
        if let Keeper::Part(row, part) = keeper { self.world[row].parts()[part].component } else { ACTOR }
    }

    #[inline]
    pub(crate) fn book(&mut self, account: ComponentId, resource: Resource, amount: u64) {
        let ledger = &mut self.ledger;
        ledger.accounts[account.index()][resource as usize] += amount;
        ledger.total[resource as usize] += amount;
        ledger.is_overdrawn |= ledger.total[resource as usize] > resource.limit(&self.limits).0;
        if let Resource::Fuel = resource {
            ledger.reserve = ledger.reserve.saturating_sub_unsigned(amount).max(0);
        }
    }

    /// Books something that the running script is about to use. It faults if that script is the one to be stopped.
    pub(crate) fn spend(&mut self, resource: Resource, amount: u64) -> Result<(), Fault> {
        let account = self.account(self.keeper);
        self.book(account, resource, amount);
        let (limit, key, problem) = resource.limit(&self.limits);
        if self.ledger.total[resource as usize] > limit && self.ledger.costliest(resource) == Some(account) {
            return Err(Fault::new(self.ban(account, problem, key)));
        }
        self.enforce_budget();
        Ok(())
    }

    #[inline]
    pub(crate) fn enforce_budget(&mut self) {
        if std::mem::take(&mut self.ledger.is_overdrawn) {
            for resource in Resource::ALL {
                let (limit, key, problem) = resource.limit(&self.limits);
                while let Some(account) =
                    self.ledger.costliest(resource).filter(|_| self.ledger.total[resource as usize] > limit)
                {
                    self.ban_and_report(account, problem, key);
                }
            }
        }
    }

    #[cold]
    pub(crate) fn ban_and_report(&mut self, account: ComponentId, problem: &str, key: &str) {
        let span =
            self.cartridge.handlers[account.index()].foremost().map(|handler| self.cartridge.program.span(handler));
        let error = Diagnostic::new(span, self.ban(account, problem, key));
        self.report(error, None);
    }

    /// Switches a component off on every actor, those to come included, and returns the message that says so.
    #[cold]
    fn ban(&mut self, account: ComponentId, problem: &str, key: &str) -> String {
        self.ledger.close(account);
        if account == ACTOR {
            self.world.cancel_game_fibers();
            return format!("{problem} (limits.{key})");
        }
        self.world.banned.insert(account);
        for row in self.world.rows() {
            self.world[row].find(account).into_iter().for_each(|part| self.switch_off(row, part, None));
        }
        let name = &self.cartridge.program.types().components[account.index()].name;
        format!("{problem} (limits.{key}), so {name} is switched off on every actor")
    }
}
