//! How a window of any size shows pixel art and smooth art.

use runewheel_draw::Pixmap;

use crate::{Files, pictured};

fn drawn(size: [u32; 2], art: &str, draw: &str) -> Files {
    pictured(size, "", &format!("on draw {{ {draw} }}")).with("sprites/a.png", Pixmap::from_ascii(art).to_png())
}

fn smooth(size: [u32; 2], art: &str, draw: &str) -> Files {
    drawn(size, art, draw).and_manifest("art = 'smooth'")
}

/// The reds of one row of a window.
fn reds(game: &Files, window: [u32; 2], row: u32) -> Vec<u8> {
    game.run(1).game.window(1.0, window).row(row).iter().map(|it| it[0]).collect()
}

#[test]
fn pixel_art_fills_a_window_with_even_pixels_unless_it_asks_for_whole_ones() {
    let game = drawn([4, 2], "#.#.\n#.#.", r#"draw_sprite("a.png", vec2(2, 1))"#);
    assert_eq!(reds(&game, [10, 5], 2), [255, 255, 128, 0, 0, 255, 255, 128, 0, 0]);
    assert_eq!(reds(&game, [12, 5], 0), [0, 255, 255, 128, 0, 0, 255, 255, 128, 0, 0, 0]);
    assert_eq!(reds(&game, [2, 1], 0), [128, 128]);
    assert_eq!(
        reds(&game.clone().and_manifest("scaling = 'whole'"), [10, 5], 2),
        [0, 255, 255, 0, 0, 255, 255, 0, 0, 0]
    );
    game.and_manifest("scaling = 'hole'").is_refused(&["game.toml:4:", "`whole`"]);
}

#[test]
fn a_larger_window_scrolls_by_less_than_a_pixel_under_a_hud_that_stays() {
    let draw = r##"draw_sprite("a.png", vec2(1.5, 0.5)); draw_on_screen(); draw_rect(vec2(2, 0), vec2(1, 1), "#800")"##;
    let scrolled =
        |x| reds(&drawn([3, 1], "#", draw).spied(&format!("on start {{ set_camera(vec2({x}, 0)) }}")), [12, 4], 1);
    for quarters in 0..4 {
        let white = 4 - quarters..8 - quarters;
        let expected = Vec::from_iter((0..12).map(|x| if x >= 8 { 136 } else { 255 * u8::from(white.contains(&x)) }));
        assert_eq!(scrolled(f64::from(quarters) / 4.0), expected);
    }
}

#[test]
fn smooth_art_is_filtered_and_lies_between_pixels() {
    let sprite = |art, pos| smooth([4, 2], art, &format!(r#"draw_sprite("a.png", vec2({pos}, 1))"#));
    assert_eq!(reds(&sprite("##\n##", 2.0), [4, 2], 0), [0, 255, 255, 0]);
    assert_eq!(reds(&sprite("##\n##", 2.25), [4, 2], 0), [0, 191, 255, 64]);
    assert_eq!(reds(&sprite("#g\n#g", 2.0), [8, 4], 1), [0, 0, 255, 191, 64, 0, 0, 0]);
}

#[test]
fn smooth_art_that_is_drawn_small_is_averaged() {
    let stripes = vec![".......#".repeat(8); 64].join("\n");
    let game = smooth([4, 4], &stripes, r##"draw_sprite("a.png", vec2(2, 2), 0, 0, vec2(0.0625, 0.0625), "#fff")"##);
    assert_eq!(reds(&game, [4, 4], 1), [31; 4]);
}

#[test]
fn smooth_shapes_and_text_are_anti_aliased_at_the_windows_resolution() {
    let wedge = smooth([2, 2], "#", r##"draw_polygon([vec2(0, 0), vec2(2, 0), vec2(0, 2)], "#fff")"##);
    assert_eq!(reds(&wedge, [4, 4], 1), [255, 255, 127, 0]);
    let disc = smooth([10, 10], "#", r##"draw_circle(vec2(5.2, 4.9), 4, "#fff")"##).run(1).game.window(1.0, [30, 30]);
    let area = disc.pixels().iter().map(|it| f64::from(it[0]) / 255.0).sum::<f64>();
    assert!((area / (144.0 * std::f64::consts::PI) - 1.0).abs() < 0.01, "{area}");
    assert_eq!(
        reds(&smooth([6, 10], "#", r#"draw_text("|", vec2(0, 0))"#), [9, 15], 6),
        [0, 0, 0, 255, 128, 0, 0, 0, 0]
    );
}

#[test]
fn smooth_sprites_and_rectangles_that_touch_leave_no_seam() {
    for each in [r#"draw_sprite("a.png", at)"#, r##"draw_rect(at, vec2(3, 3), "#fff")"##] {
        let draw = format!("for x in -9..9 {{ for y in -9..9 {{ let at = vec2(float(x), float(y)) * 3; {each} }} }}");
        let camera = "on tick { set_camera(vec2(-8 + float(tick()) * 0.037, -6)); set_zoom(0.8 + float(tick()) * 0.043); set_camera_rotation(float(tick() % 3)) }";
        let mut run = smooth([16, 12], "###\n###\n###", &draw).spied(camera).start(0);
        for tick in 0..40 {
            run = run.ticks(1);
            assert!(run.game.window(1.0, [44, 33]).pixels().iter().all(|it| it[0] == 255), "{each} at tick {tick}");
        }
    }
}
