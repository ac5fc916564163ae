//! What each kind of shape looks like, in pictures small enough to read.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use runewheel_draw::{Align, Atlas, Frame, Pixmap, Rgba, Sprite, Text, rasterize};

const BLACK: Rgba = [0, 0, 0, 255];
const WHITE: Rgba = [255; 4];
const RED: Rgba = [255, 0, 0, 255];
const GREEN: Rgba = [0, 255, 0, 255];

/// An image that looks different under every flip and turn.
const FLAG: &str = "rgb\n#..";

/// Draws a frame and returns its rows, parted by spaces. The sprite that `draw` is given shows `art`.
fn picture(size: [u32; 2], art: &str, draw: impl FnOnce(&mut Frame, Sprite)) -> String {
    let mut atlas = Atlas::new();
    let neighbour = Pixmap::filled([3, 2], [9, 9, 9, 255]);
    let [_, image, _] = [&neighbour, &Pixmap::from_ascii(art), &neighbour].map(|image| atlas.add(image));

    let mut frame = Frame::new(size, BLACK);
    draw(&mut frame, Sprite::new(image, size.map(|side| side as f32 / 2.0)));
    frame.sort();
    rasterize(&frame, &atlas).to_ascii().trim_end().replace('\n', " ")
}

fn flag(size: [u32; 2], change: impl FnOnce(Sprite) -> Sprite) -> String {
    picture(size, FLAG, |frame, sprite| frame.sprite(0, change(sprite)))
}

#[test]
fn a_sprite_is_centred() {
    assert_eq!(flag([5, 4], |sprite| sprite), "..... .rgb. .#... .....");
}

#[test]
fn a_sprite_is_clipped_at_each_edge() {
    assert_eq!(flag([3, 2], |sprite| Sprite { center: [0.5, 1.0], ..sprite }), "gb. ...");
    assert_eq!(flag([3, 2], |sprite| Sprite { center: [2.5, 0.0], ..sprite }), ".#. ...");
    assert_eq!(flag([3, 2], |sprite| Sprite { center: [2.5, 2.0], ..sprite }), "... .rg");
}

#[test]
fn a_flip_and_a_negative_scale_both_mirror() {
    assert_eq!(flag([3, 2], |sprite| Sprite { flip: [true, false], ..sprite }), "bgr ..#");
    assert_eq!(flag([3, 2], |sprite| Sprite { flip: [false, true], ..sprite }), "#.. rgb");
    assert_eq!(flag([3, 2], |sprite| Sprite { scale: [-1.0, 1.0], ..sprite }), "bgr ..#");
    assert_eq!(flag([3, 2], |sprite| Sprite { scale: [-1.0, 1.0], flip: [true, false], ..sprite }), "rgb #..");
}

#[test]
fn scaling_repeats_texels() {
    assert_eq!(flag([6, 4], |sprite| Sprite { scale: [2.0; 2], ..sprite }), "rrggbb rrggbb ##.... ##....");
}

#[test]
fn rotation_is_clockwise_and_comes_after_scale_and_flip() {
    assert_eq!(flag([2, 3], |sprite| Sprite { rotation: FRAC_PI_2, ..sprite }), "#r .g .b");
    assert_eq!(flag([3, 2], |sprite| Sprite { rotation: PI, ..sprite }), "..# bgr");
    let turned =
        flag([2, 6], |sprite| Sprite { rotation: FRAC_PI_2, scale: [2.0, 1.0], flip: [true, false], ..sprite });
    assert_eq!(turned, ".b .b .g .g #r #r");
}

#[test]
fn a_sprite_looks_the_same_wherever_it_stands() {
    for (scale, rotation) in [(1.0, 0.0), (1.5, 0.0), (0.5, 0.0), (1.0, FRAC_PI_2), (2.0, FRAC_PI_4), (2.3, 1.0)] {
        let pattern = |shift: f32| {
            let center = [8.0 + shift, 8.0 - shift];
            let drawn = flag([16, 16], |sprite| Sprite { center, scale: [scale; 2], rotation, ..sprite });
            drawn.replace(' ', "").trim_matches('.').to_owned()
        };
        for shift in (1..=32).map(|n| n as f32 / 16.0) {
            assert_eq!(pattern(shift), pattern(0.0), "scale {scale}, rotation {rotation}, shift {shift}");
        }
    }
}

#[test]
fn a_rounding_error_does_not_move_a_sprite() {
    let at = |x: f32| flag([5, 2], |sprite| Sprite { center: [x, 1.0], ..sprite });
    assert_eq!(at(2.0 - 1e-5), at(2.0 + 1e-5));
}

#[test]
fn a_tint_multiplies() {
    assert_eq!(flag([3, 2], |sprite| Sprite { tint: RED, ..sprite }), "r.. r..");
}

#[test]
fn no_scale_or_angle_shows_a_neighbour_in_the_atlas() {
    for n in 1..200 {
        let (scale, rotation) = ([n as f32 / 37.0, 3.1], (n / 2) as f32);
        assert!(!flag([20, 20], |sprite| Sprite { scale, rotation, ..sprite }).contains('+'));
    }
}

#[test]
fn the_highest_order_is_on_top_and_then_the_latest() {
    let drawn = picture([4, 1], "b", |frame, sprite| {
        frame.sprite(9, Sprite { center: [0.5; 2], ..sprite });
        frame.rect(5, [0.0; 2], [3.0, 1.0], RED);
        frame.rect(5, [0.0; 2], [2.0, 1.0], GREEN);
        frame.rect(-1, [0.0; 2], [4.0, 1.0], WHITE);
    });
    assert_eq!(drawn, "bgr#");
}

#[test]
fn rectangles_that_share_an_edge_leave_no_gap() {
    let drawn = picture([6, 1], FLAG, |frame, _| {
        for (n, color) in [RED, GREEN, RED, GREEN].into_iter().enumerate() {
            frame.rect(0, [n as f32 * 1.4, 0.0], [1.4, 1.0], color);
        }
        frame.rect(0, [5.0, 0.0], [-3.0, 1.0], WHITE);
    });
    assert_eq!(drawn, "rggrgg");
}

#[test]
fn an_image_on_a_clear_background_keeps_its_bytes() {
    let (mut atlas, mut frame) = (Atlas::new(), Frame::new([2, 2], [0; 4]));
    let image = Pixmap::filled([2, 2], [201, 77, 13, 3]);
    frame.sprite(0, Sprite::new(atlas.add(&image), [1.0; 2]));
    assert_eq!(rasterize(&frame, &atlas), image);
}

#[test]
fn extreme_numbers_draw_what_they_say() {
    assert_eq!(flag([2, 1], |sprite| Sprite { scale: [1e4; 2], center: [0.0, 1e3], ..sprite }), "gg");
    assert_eq!(picture([2, 1], FLAG, |frame, _| frame.rect(0, [-1e30; 2], [f32::MAX; 2], RED)), "rr");

    let extremes = [f32::MIN, -1e9, -f32::MIN_POSITIVE, 1e-44, 1.0, 1e9, f32::MAX];
    let drawn = picture([2, 1], FLAG, |frame, sprite| {
        for (a, b) in extremes.into_iter().flat_map(|a| extremes.map(|b| (a, b))) {
            frame.sprite(0, Sprite { center: [a, b], scale: [b, a], ..sprite });
            frame.sprite(0, Sprite { scale: [a, b], rotation: a, ..sprite });
            frame.rect(0, [a, b], [b, a], RED);
            frame.text(0, "M\nW", Text { pos: [a, b], align: Align::Center, scale: u32::MAX, color: RED });
        }
        frame.rect(1, [0.0; 2], [2.0; 2], GREEN);
    });
    assert_eq!(drawn, "gg");
}

fn written(size: [u32; 2], string: &str, x: f32, align: Align, scale: u32) -> String {
    let text = Text { pos: [x, 0.0], align, scale, color: WHITE };
    picture(size, FLAG, |frame, _| frame.text(0, string, text)).replace(' ', "\n")
}

#[test]
fn text_has_descenders_and_a_box_for_what_the_font_lacks() {
    let expected = "\
        ........................\n\
        #...#.............#####.\n\
        #...#.............#...#.\n\
        #...#..####.......#...#.\n\
        #####.#...#.......#...#.\n\
        #...#.#...#.......#...#.\n\
        #...#.#...#.......#...#.\n\
        #...#..####.......#####.\n\
        ..........#.............\n\
        .......###..............";
    assert_eq!(written([24, 10], "Hg 글", 0.0, Align::Left, 1), expected);
}

#[test]
fn each_line_is_aligned_by_itself_and_scaled() {
    let inked_rows = |x, align, scale| {
        let drawn = written([12, 20], "_\n__", x, align, scale);
        let rows = drawn.lines().enumerate().filter(|(_, row)| row.contains('#'));
        rows.map(|(y, row)| format!("{y} {row}")).collect::<Vec<_>>()
    };
    assert_eq!(inked_rows(0.0, Align::Left, 1), ["8 #####.......", "18 #####.#####."]);
    assert_eq!(inked_rows(6.0, Align::Center, 1), ["8 ...#####....", "18 #####.#####."]);
    assert_eq!(inked_rows(12.0, Align::Right, 1), ["8 ......#####.", "18 #####.#####."]);
    assert_eq!(inked_rows(0.0, Align::Left, 2), ["16 ##########..", "17 ##########.."]);
}
