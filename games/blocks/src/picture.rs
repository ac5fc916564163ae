//! What Blocks looks like. All of it lies on a grid of 5 by 10 pixels, which is a character of an 80x24 terminal.

use runewheel::{Align, Body, Canvas, Color, Sprite, Vec2, vec2};

use crate::play::Blocks;
use crate::rules::{Board, Figure, Size, State};

const BLACK: Color = Color::hex(0x000000);
const WALL: Color = Color::hex(0x39405e);
const PANEL: Color = Color::hex(0x12141f);
const LABEL: Color = Color::hex(0x8892b8);
const GOLD: Color = Color::hex(0xffd23f);

const MIDDLE: Vec2 = vec2(200.0, 120.0);
/// The room for the board.
const ROOM: Vec2 = vec2(160.0, 220.0);
const WALL_WIDTH: Vec2 = vec2(10.0, 10.0);
const PANEL_WIDTH: f64 = 100.0;
/// The side of `block.png`.
const BLOCK: f64 = 10.0;

/// Each action that the help lists.
const HELP: [&str; 9] =
    ["left", "right", "drop", "turn", "turn_clockwise", "turn_randomly", "speed_up", "preview", "pause"];

fn color(figure: Figure) -> Color {
    Color::hex(match figure {
        Figure::O => 0xffd8b1,
        Figure::I => 0xffb4b4,
        Figure::S => 0xa3d5ee,
        Figure::Z => 0xf4adff,
        Figure::J => 0xc0b6fa,
        Figure::L => 0xf5f4a7,
        Figure::T => 0xa4d9b6,
    })
}

/// Where a board lies on the screen.
pub(crate) struct Grid {
    top_left: Vec2,
    /// The side of a cell.
    cell: f64,
    size: Vec2,
}

impl Grid {
    /// The largest grid that there is room for, in the middle of the screen.
    pub(crate) fn of_board(size: Size) -> Self {
        let cells = vec2(size.columns() as f64, size.rows() as f64);
        let cell = match (ROOM / cells).min_element() {
            20.0.. => 2.0 * BLOCK,
            10.0.. => BLOCK,
            side => side.floor().max(2.0),
        };
        let top_left = MIDDLE - cells * cell / 2.0;
        let top_left =
            if cell < BLOCK { top_left.floor() } else { top_left.with_y((top_left.y / 10.0).floor() * 10.0) };
        Self { top_left, cell, size: cells * cell }
    }

    fn corner(&self, x: f64, y: f64) -> Vec2 {
        self.top_left + vec2(x, y) * self.cell
    }

    /// Where a block's image lies in a cell, and how large.
    pub(crate) fn block(&self, x: usize, y: usize) -> Body {
        let mut body = Body::from(self.corner(x as f64 + 0.5, y as f64 + 0.5));
        body.scale = Vec2::splat(self.cell / BLOCK);
        body
    }

    fn blocks(&self, board: &Board, canvas: &mut Canvas) {
        let mut sprite = Sprite::new("block.png");
        for (y, row) in board.rows().enumerate() {
            for (x, figure) in row.iter().enumerate().filter_map(|(x, cell)| Some((x, (*cell)?))) {
                sprite.tint = color(figure);
                canvas.sprite(&sprite, self.block(x, y));
            }
        }
    }
}

pub(crate) fn draw(game: &Blocks, canvas: &mut Canvas) {
    let grid = Grid::of_board(game.rules.size());
    let margin = ((grid.top_left.x - WALL_WIDTH.x - PANEL_WIDTH - 10.0).clamp(0.0, 30.0) / 5.0).floor() * 5.0;
    well(game, &grid, canvas);
    figures(game, vec2(margin, 10.0), canvas);
    next_and_help(game, vec2(2.0 * MIDDLE.x - margin - PANEL_WIDTH, 10.0), canvas);
    message(game.rules.state(), canvas);
}

fn well(game: &Blocks, grid: &Grid, canvas: &mut Canvas) {
    canvas.rect(grid.top_left - WALL_WIDTH, grid.size + 2.0 * WALL_WIDTH, WALL);
    canvas.rect(grid.top_left, grid.size, BLACK);
    if let Some(piece) = game.rules.landing() {
        for (x, y) in piece.cells().into_iter().filter(|&(_, y)| y >= 0) {
            canvas.rect(grid.corner(x.into(), y.into()), Vec2::splat(grid.cell), color(piece.figure).with_alpha(48));
        }
    }
    grid.blocks(&game.rules.board(), canvas);
}

fn figures(game: &Blocks, at: Vec2, canvas: &mut Canvas) {
    canvas.rect(at, vec2(PANEL_WIDTH, 220.0), PANEL);
    canvas.set_text_align(Align::Center);
    canvas.set_text_scale(2);
    let middle = at + vec2(PANEL_WIDTH / 2.0, 0.0);
    for (place, (letter, figure)) in (0..).zip("BLOCKS".chars().zip(Figure::ALL)) {
        canvas.text(&letter.to_string(), middle + vec2(f64::from(place) * 15.0 - 37.0, 6.0), color(figure));
    }
    let (rules, best) = (&game.rules, game.best(canvas));
    let score = rules.score();
    let best_color = if score > 0 && score == best { GOLD } else { Color::WHITE };
    let rows = [
        ("score", score, Color::WHITE),
        ("level", rules.level(), Color::WHITE),
        ("lines", rules.lines(), Color::WHITE),
        ("best", best, best_color),
    ];
    for (place, (label, value, color)) in (0..).zip(rows) {
        let at = middle + vec2(0.0, 50.0 + f64::from(place) * 40.0);
        canvas.set_text_scale(1);
        canvas.text(&canvas.tr(label, &[]), at, LABEL);
        canvas.set_text_scale(2);
        canvas.text(&value.to_string(), at + vec2(0.0, 9.0), color);
    }
    canvas.set_text_scale(1);
}

fn next_and_help(game: &Blocks, at: Vec2, canvas: &mut Canvas) {
    canvas.rect(at, vec2(PANEL_WIDTH, 220.0), PANEL);
    let heading = canvas.tr(if game.rules.has_preview() { "next" } else { "no-preview" }, &[]);
    canvas.text(&heading, at + vec2(50.0, 10.0), LABEL);
    let grid = Grid { top_left: at + vec2(25.0, 30.0), cell: BLOCK, size: Vec2::splat(5.0 * BLOCK) };
    canvas.rect(grid.top_left - vec2(5.0, 0.0), grid.size + vec2(10.0, 0.0), BLACK);
    grid.blocks(&game.rules.preview(), canvas);
    // Touch controls say for themselves what they do.
    if canvas.input_device() != "touch" {
        help(at, canvas);
    }
}

fn help(at: Vec2, canvas: &mut Canvas) {
    let quit = canvas.action_label("quit");
    if !quit.is_empty() {
        canvas.text(&canvas.tr("quit-hint", &[("key", quit.into())]), at + vec2(50.0, 200.0), LABEL);
    }
    let rows = HELP.map(|action| (canvas.action_label(action), canvas.tr(&format!("action-{action}"), &[])));
    for (line, (keys, meaning)) in (0..).zip(rows.iter().filter(|(keys, _)| !keys.is_empty())) {
        let y = 100.0 + f64::from(line) * 10.0;
        canvas.set_text_align(Align::Right);
        canvas.text(keys, at + vec2(35.0, y), Color::WHITE);
        canvas.set_text_align(Align::Left);
        canvas.text(meaning, at + vec2(40.0, y), LABEL);
    }
}

fn message(state: State, canvas: &mut Canvas) {
    let (message, hint) = match state {
        State::Playing => return,
        State::Ready if canvas.input_device() == "touch" => ("ready", "ready.tap"),
        State::Ready => ("ready", "ready.key"),
        State::Paused => ("paused", "paused.hint"),
        State::Over => ("over", "over.hint"),
    };
    let pause = canvas.action_label("pause").to_uppercase();
    let (message, hint) = (canvas.tr(message, &[]), canvas.tr(hint, &[("key", pause.into())]));
    canvas.rect(MIDDLE - vec2(55.0, 30.0), vec2(110.0, 40.0), BLACK.with_alpha(170));
    canvas.set_text_align(Align::Center);
    canvas.text(&message, MIDDLE - vec2(0.0, 20.0), Color::WHITE);
    canvas.text(&hint, MIDDLE - vec2(0.0, 10.0), LABEL);
}
