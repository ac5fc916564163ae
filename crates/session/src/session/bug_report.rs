//! What a packed game leaves of a fault: a replay among the player's data, for them to send to its makers.

use super::Session;

/// The most replays that one run writes. The next run's take their names.
const MOST_REPLAYS: usize = 5;

impl Session {
    /// Writes the recent past, if there has been a fault at a new place.
    pub(super) fn report_bug(&mut self) {
        let Some((recent, written)) = &mut self.recent else { return };
        if std::mem::take(&mut self.log.faults.borrow_mut().has_new) && *written < MOST_REPLAYS {
            *written += 1;
            let file = format!("fault-{written}.replay");
            self.log.warn(format!("a replay of the fault, for a bug report, is in {}", self.storage.place_of(&file)));
            self.storage.write_file(file, recent.to_replay(&self.game));
        }
    }
}
