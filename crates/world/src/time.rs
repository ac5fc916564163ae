//! The date as the player's clock tells it, and how fast the game's own time passes.

use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike};

/// A time on the player's clock. The default is when 1970 began in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LocalTime {
    /// The seconds since 1970 began in UTC.
    pub time: i64,
    /// The seconds by which the player's time zone is ahead of UTC.
    pub offset: i32,
}

impl LocalTime {
    /// The time in UTC that has this year, month and day, and this hour, minute and second.
    pub fn new((year, month, day): (i64, i64, i64), (hour, minute, second): (i64, i64, i64)) -> Result<Self, String> {
        let narrow = |number: i64| u32::try_from(number).unwrap_or(u32::MAX);
        let date =
            NaiveDate::from_ymd_opt(year as i32, narrow(month), narrow(day)).filter(|_| (1..=9999).contains(&year));
        let date = date.ok_or_else(|| format!("there is no date {year}-{month:02}-{day:02}"))?;
        let time = date.and_hms_opt(narrow(hour), narrow(minute), narrow(second));
        let time = time.ok_or_else(|| format!("there is no time {hour:02}:{minute:02}:{second:02}"))?;
        Ok(Self { time: time.and_utc().timestamp(), offset: 0 })
    }

    fn on_the_wall(self) -> NaiveDateTime {
        DateTime::from_timestamp(self.time.saturating_add(self.offset.into()), 0).unwrap_or_default().naive_utc()
    }

    /// The year, the month and the day.
    pub fn date(self) -> (i64, i64, i64) {
        let it = self.on_the_wall();
        (it.year().into(), it.month().into(), it.day().into())
    }

    /// The hour, the minute and the second.
    pub fn time_of_day(self) -> (i64, i64, i64) {
        let it = self.on_the_wall();
        (it.hour().into(), it.minute().into(), it.second().into())
    }

    /// The day of the week, from 1 for Monday.
    pub fn weekday(self) -> i64 {
        self.on_the_wall().weekday().number_from_monday().into()
    }

    /// The time as a save's date has it, as in `2030-01-31 18:05`.
    pub fn to_minute(self) -> String {
        let ((year, month, day), (hour, minute, _)) = (self.date(), self.time_of_day());
        format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}")
    }
}

impl FromStr for LocalTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (date, time) = text.trim().split_once(['T', ' ', '\t']).unwrap_or((text.trim(), "0:0"));
        let numbers =
            |text: &str, mark| text.trim().split(mark).map(|it| it.parse().ok()).collect::<Option<Vec<i64>>>();
        match (numbers(date, '-').as_deref(), numbers(time, ':').as_deref()) {
            (Some(&[year @ (1000..), month, day]), Some(&[hour, minute, ref second @ ..])) if second.len() < 2 => {
                Self::new((year, month, day), (hour, minute, second.iter().sum()))
            }
            _ => Err("write a date as 2030-01-31, or with a time as 2030-01-31 18:05".into()),
        }
    }
}

/// How the game's time passes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tempo {
    /// How many times as fast as its tick rate the game is played.
    pub scale: f64,
    /// How many of the ticks to come are frozen.
    pub frozen: u32,
}

impl Default for Tempo {
    fn default() -> Self {
        Self { scale: 1.0, frozen: 0 }
    }
}

impl Tempo {
    /// The ticks that are played in a second, given how many that is at the usual speed.
    pub fn pace(&self, tick_rate: u32) -> u32 {
        ((f64::from(tick_rate) * self.scale).round() as u32).max(1)
    }

    /// The time scales that a game can have.
    pub const SCALES: RangeInclusive<f64> = 1.0 / 64.0..=16.0;
    /// The most seconds that a freeze can last.
    pub const LONGEST_FREEZE: u32 = 10;

    /// Begins a tick, and tells whether it is frozen.
    pub(crate) fn begin_tick(&mut self) -> bool {
        self.frozen.checked_sub(1).map(|left| self.frozen = left).is_some()
    }
}
