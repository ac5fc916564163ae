//! What the tools draw over a game. It is made of ordinary primitives, so that every back end shows it.

use glam::DVec2;
use runewheel_draw::{DrawList, LINE_HEIGHT, Rgba, Text, text_width};
use runewheel_game::single;

const ON_TOP: i64 = i64::MAX;
const MARGIN: f32 = 2.0;

pub(crate) const WHITE: Rgba = [255, 255, 255, 255];
pub(crate) const GREY: Rgba = [175, 185, 200, 255];
pub(crate) const YELLOW: Rgba = [255, 220, 90, 255];
pub(crate) const BLUE: Rgba = [90, 170, 255, 200];
pub(crate) const GREEN: Rgba = [80, 255, 120, 200];
pub(crate) const SHADE: Rgba = [0, 0, 0, 190];
pub(crate) const ALARM: Rgba = [110, 0, 0, 235];

/// A report without the margins and underlines that only line up in a terminal.
pub(crate) fn gist(report: &str) -> String {
    let lines = report.lines().filter(|line| line.contains(|letter| !"|^ ".contains(letter)));
    lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("\n")
}

/// Fills the screen with lines of text from its top and from its bottom, for as long as there is room between them.
pub(crate) struct TextOverlay<'a> {
    frame: &'a mut DrawList,
    /// The scale of the text, which is larger on a large screen.
    scale: u32,
    top: f32,
    bottom: f32,
}

impl<'a> TextOverlay<'a> {
    pub(crate) fn new(frame: &'a mut DrawList) -> Self {
        let [width, height] = frame.size();
        Self { scale: (width / 480).min(height / 270).max(1), top: 0.0, bottom: height as f32, frame }
    }

    fn wrap(&self, text: &str) -> Vec<String> {
        let room = (self.frame.size()[0].saturating_sub(2 * MARGIN as u32) / self.scale).max(1);
        let most = ((self.bottom - self.top) as u32 / (LINE_HEIGHT * self.scale)) as usize;
        let mut lines = Vec::new();
        for mut rest in text.lines() {
            while lines.len() < most {
                let ends = rest.char_indices().map(|(at, letter)| at + letter.len_utf8());
                let fits = ends.take_while(|&end| text_width(&rest[..end]) <= room).last().unwrap_or(rest.len());
                let space = rest[..fits].rfind(' ').filter(|&at| fits < rest.len() && at > fits / 2);
                let (line, after) = rest.split_at(space.unwrap_or(fits));
                lines.push(line.into());
                rest = after.trim_start();
                if rest.is_empty() {
                    break;
                }
            }
        }
        lines
    }

    fn line(&mut self, y: f32, line: &str, ink: Rgba, paper: Rgba) {
        let size = [self.frame.size()[0] as f32, (LINE_HEIGHT * self.scale) as f32];
        self.frame.rect(ON_TOP, [0.0, y], size, paper);
        self.frame.text(ON_TOP, line, Text { scale: self.scale as f32, ..Text::new([MARGIN, y], ink) });
    }

    pub(crate) fn at_top(&mut self, text: &str, ink: Rgba, paper: Rgba) {
        for line in self.wrap(text) {
            self.line(self.top, &line, ink, paper);
            self.top += (LINE_HEIGHT * self.scale) as f32;
        }
    }

    pub(crate) fn at_bottom(&mut self, text: &str, ink: Rgba) {
        for line in self.wrap(text).iter().rev() {
            self.bottom -= (LINE_HEIGHT * self.scale) as f32;
            self.line(self.bottom, line, ink, SHADE);
        }
    }

    /// Marks a point on the screen, and captions it from the far side. Lines that start with `>` stand out.
    pub(crate) fn caption(&mut self, place: DVec2, lines: &[String]) {
        if place.y < f64::from(self.top + self.bottom) / 2.0 {
            let count: usize = lines.iter().map(|line| self.wrap(line).len()).sum();
            self.top = self.top.max(self.bottom - (count as u32 * LINE_HEIGHT * self.scale) as f32);
        }
        for line in lines {
            self.at_top(line, if line.starts_with('>') { YELLOW } else { GREY }, SHADE);
        }
        self.outline(&runewheel_draw::Area::new(place - 10.0, DVec2::splat(20.0)).corners(), YELLOW);
    }

    /// Draws a progress bar at the bottom, with `share` of it lit from the left.
    pub(crate) fn bar(&mut self, share: f32) {
        let width = self.frame.size()[0] as f32;
        let height = 2.0 * self.scale as f32;
        self.frame.rect(ON_TOP, [0.0, self.bottom - height], [width, height], [70, 75, 90, 255]);
        self.frame.rect(ON_TOP, [0.0, self.bottom - height], [width * share, height], YELLOW);
        self.bottom -= height;
    }

    /// Draws a line from each of these points on the screen to the next, and back to the first.
    pub(crate) fn outline(&mut self, corners: &[DVec2], color: Rgba) {
        const MOST_DOTS: f64 = 40.0;
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(from, to)| from != to) {
            if from.x == to.x || from.y == to.y {
                self.frame.rect(ON_TOP, single(from.min(to) - 0.5), single((to - from).abs() + 1.0), color);
                continue;
            }
            let dots = from.distance(to).ceil().min(MOST_DOTS);
            for dot in 0..dots as u32 {
                self.frame.rect(ON_TOP, single(from.lerp(to, f64::from(dot) / dots) - 0.5), [1.0; 2], color);
            }
        }
    }
}
