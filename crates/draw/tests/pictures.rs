//! What each kind of primitive looks like, in pictures small enough to read.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use runewheel_draw::{Align, Atlas, DrawList, DrawnImage, Pixmap, Rgba, Text, rasterize};

const BLACK: Rgba = [0, 0, 0, 255];
const WHITE: Rgba = [255; 4];
const RED: Rgba = [255, 0, 0, 255];
const GREEN: Rgba = [0, 255, 0, 255];

/// An image that looks different under every flip and turn.
const FLAG: &str = "rgb\n#..";

/// Draws a frame and returns its rows, parted by spaces. The sprite that `draw` is given shows `art`.
fn picture(size: [u32; 2], art: &str, draw: impl FnOnce(&mut DrawList, DrawnImage)) -> String {
    let mut atlas = Atlas::new();
    let neighbour = Pixmap::filled([3, 2], [9, 9, 9, 255]);
    let [_, image, _] = [&neighbour, &Pixmap::from_ascii(art), &neighbour].map(|image| atlas.add(image));

    let mut frame = DrawList::new(size, BLACK);
    draw(&mut frame, DrawnImage::new(image, size.map(|side| side as f32 / 2.0)));
    frame.sort();
    rasterize(&frame, &atlas).to_ascii().trim_end().replace('\n', " ")
}

fn flag(size: [u32; 2], change: impl FnOnce(DrawnImage) -> DrawnImage) -> String {
    picture(size, FLAG, |frame, sprite| frame.sprite(0, change(sprite)))
}

#[test]
fn a_sprite_is_centred() {
    assert_eq!(flag([5, 4], |sprite| sprite), "..... .rgb. .#... .....");
}

#[test]
fn a_sprite_is_clipped_at_each_edge() {
    assert_eq!(flag([3, 2], |sprite| DrawnImage { center: [0.5, 1.0], ..sprite }), "gb. ...");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { center: [2.5, 0.0], ..sprite }), ".#. ...");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { center: [2.5, 2.0], ..sprite }), "... .rg");
}

#[test]
fn a_flip_and_a_negative_scale_both_mirror() {
    assert_eq!(flag([3, 2], |sprite| DrawnImage { flip: [true, false], ..sprite }), "bgr ..#");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { flip: [false, true], ..sprite }), "#.. rgb");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { scale: [-1.0, 1.0], ..sprite }), "bgr ..#");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { scale: [-1.0, 1.0], flip: [true, false], ..sprite }), "rgb #..");
}

#[test]
fn scaling_repeats_texels() {
    assert_eq!(flag([6, 4], |sprite| DrawnImage { scale: [2.0; 2], ..sprite }), "rrggbb rrggbb ##.... ##....");
}

#[test]
fn rotation_is_clockwise_and_comes_after_scale_and_flip() {
    assert_eq!(flag([2, 3], |sprite| DrawnImage { rotation: FRAC_PI_2, ..sprite }), "#r .g .b");
    assert_eq!(flag([3, 2], |sprite| DrawnImage { rotation: PI, ..sprite }), "..# bgr");
    let turned =
        flag([2, 6], |sprite| DrawnImage { rotation: FRAC_PI_2, scale: [2.0, 1.0], flip: [true, false], ..sprite });
    assert_eq!(turned, ".b .b .g .g #r #r");
}

#[test]
fn a_sprite_looks_the_same_wherever_it_stands() {
    for (scale, rotation) in [(1.0, 0.0), (1.5, 0.0), (0.5, 0.0), (1.0, FRAC_PI_2), (2.0, FRAC_PI_4), (2.3, 1.0)] {
        let pattern = |shift: f32| {
            let center = [8.0 + shift, 8.0 - shift];
            let drawn = flag([16, 16], |sprite| DrawnImage { center, scale: [scale; 2], rotation, ..sprite });
            drawn.replace(' ', "").trim_matches('.').to_owned()
        };
        for shift in (1..=32).map(|n| n as f32 / 16.0) {
            assert_eq!(pattern(shift), pattern(0.0), "scale {scale}, rotation {rotation}, shift {shift}");
        }
    }
}

#[test]
fn a_rounding_error_does_not_move_a_sprite() {
    let at = |x: f32| flag([5, 2], |sprite| DrawnImage { center: [x, 1.0], ..sprite });
    assert_eq!(at(2.0 - 1e-5), at(2.0 + 1e-5));
}

#[test]
fn a_tint_multiplies() {
    assert_eq!(flag([3, 2], |sprite| DrawnImage { tint: RED, ..sprite }), "r.. r..");
}

#[test]
fn no_scale_or_angle_shows_a_neighbour_in_the_atlas() {
    for n in 1..200 {
        let scale = [n as f32 / 37.0, 3.1];
        let rotation = (n / 2) as f32;
        assert!(!flag([20, 20], |sprite| DrawnImage { scale, rotation, ..sprite }).contains('+'));
    }
}

#[test]
fn the_highest_order_is_on_top_and_then_the_latest() {
    let drawn = picture([4, 1], "b", |frame, sprite| {
        frame.sprite(9, DrawnImage { center: [0.5; 2], ..sprite });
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
    let mut atlas = Atlas::new();
    let mut frame = DrawList::new([2, 2], [0; 4]);
    let image = Pixmap::filled([2, 2], [201, 77, 13, 3]);
    frame.sprite(0, DrawnImage::new(atlas.add(&image), [1.0; 2]));
    assert_eq!(rasterize(&frame, &atlas), image);
}

#[test]
fn extreme_numbers_draw_what_they_say() {
    assert_eq!(flag([2, 1], |sprite| DrawnImage { scale: [1e4; 2], center: [0.0, 1e3], ..sprite }), "gg");
    assert_eq!(picture([2, 1], FLAG, |frame, _| frame.rect(0, [-1e30; 2], [f32::MAX; 2], RED)), "rr");

    let extremes = [f32::MIN, -1e9, -f32::MIN_POSITIVE, 1e-44, 1.0, 1e9, f32::MAX];
    let drawn = picture([2, 1], FLAG, |frame, sprite| {
        for (a, b) in extremes.into_iter().flat_map(|a| extremes.map(|b| (a, b))) {
            frame.sprite(0, DrawnImage { center: [a, b], scale: [b, a], ..sprite });
            frame.sprite(0, DrawnImage { scale: [a, b], rotation: a, ..sprite });
            frame.rect(0, [a, b], [b, a], RED);
            frame.text(0, "M\nW", Text { align: Align::Center, scale: u32::MAX as f32, ..Text::new([a, b], RED) });
        }
        frame.rect(1, [0.0; 2], [2.0; 2], GREEN);
    });
    assert_eq!(drawn, "gg");
}

fn written(size: [u32; 2], string: &str, x: f32, align: Align, scale: u32) -> String {
    let text = Text { align, scale: scale as f32, ..Text::new([x, 0.0], WHITE) };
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
    assert_eq!(written([24, 10], "Hg 字", 0.0, Align::Left, 1), expected);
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

fn sketch(size: [u32; 2], atlas: &mut Atlas, fill: impl FnOnce(&mut DrawList)) -> String {
    let mut frame = DrawList::new(size, [0, 0, 0, 255]);
    fill(&mut frame);
    frame.sort();
    runewheel_draw::rasterize(&frame, atlas).to_ascii()
}

#[test]
fn lines_circles_and_polygons() {
    use runewheel_draw::{Circle, Primitive};
    let draw = |size, fill: &dyn Fn(&mut DrawList)| sketch(size, &mut Atlas::new(), fill);
    assert_eq!(draw([6, 3], &|it| it.line(0, [[0.0, 0.0], [5.0, 2.0]], 1.0, WHITE)), "##....\n..##..\n....##\n");
    assert_eq!(draw([3, 4], &|it| it.line(0, [[2.0, 0.0], [0.0, 2.0]], 1.0, WHITE)), "..#\n.#.\n#..\n...\n");
    assert_eq!(draw([5, 3], &|it| it.line(0, [[2.0, 0.0], [2.0, 1.0]], 3.0, WHITE)), ".###.\n.###.\n.....\n");
    let circle =
        |thickness| Primitive::Circle(Circle { center: [2.5, 2.5], radius: 2.5, thickness, squash: 1.0, color: WHITE });
    assert_eq!(draw([5, 5], &|it| it.push(0, circle(9.0))), ".###.\n#####\n#####\n#####\n.###.\n");
    assert_eq!(draw([5, 5], &|it| it.push(0, circle(1.0))), ".###.\n#...#\n#...#\n#...#\n.###.\n");
    let notched = [[0.3, 0.0], [3.0, 3.0], [5.7, 0.0], [6.0, 0.0], [6.0, 4.0], [-1e30, 4.0], [-1e30, 0.0]];
    assert_eq!(
        draw([6, 4], &|it| it.push(0, Primitive::Polygon(&notched, runewheel_draw::FillRule::EvenOdd, WHITE))),
        "#....#\n##..##\n######\n######\n"
    );
}

#[test]
fn a_tile_sprite_is_transposed_and_then_flipped() {
    use runewheel_draw::{Primitive, TileSprite, Zoom};
    let atlas = &mut Atlas::new();
    let whole = atlas.add(&Pixmap::from_ascii("####\n#rg#\n#b.#\n##.#"));
    let image = atlas.add_part(whole, [1, 1], [2, 3]).unwrap();
    assert_eq!(atlas.add_part(whole, [1, 1], [4, 1]), None);
    let mut draw = |is_transposed, flip| {
        let tile_sprite = TileSprite { is_transposed, flip, ..TileSprite::new(image, [0.0; 2], Zoom::ONE) };
        sketch([3, 3], atlas, |frame| frame.push(0, Primitive::TileSprite(tile_sprite)))
    };
    assert_eq!(draw(false, [true, false]), "gr.\n.b.\n.#.\n");
    assert_eq!(draw(true, [false, false]), "rb#\ng..\n...\n");
    assert_eq!(draw(true, [true, true]), "..g\n#br\n...\n");
}

#[test]
fn tile_sprites_that_touch_cover_each_pixel_once_at_any_zoom_and_position() {
    use runewheel_draw::{Primitive, TileSprite, Zoom};
    let atlas = &mut Atlas::new();
    let image = atlas.add(&Pixmap::filled([7, 7], [255, 255, 255, 100]));
    for n in 0..300 {
        let zoom = Zoom::new(0.8 + f64::from(n) * 0.0371);
        let shift = f64::from(n * n) * 0.013_7 % 7.0;
        let mut frame = DrawList::new([32, 32], [0, 0, 0, 255]);
        for cell in 0..64 {
            let corner = [cell % 8, cell / 8].map(|it| f64::from(it * 7) - shift);
            let is_transposed = cell % 5 == 0;
            let flip = [cell % 2 == 0, cell % 3 == 0];
            frame.push(
                0,
                Primitive::TileSprite(TileSprite { is_transposed, flip, ..TileSprite::new(image, corner, zoom) }),
            );
        }
        assert!(runewheel_draw::rasterize(&frame, atlas).pixels().iter().all(|it| *it == [100, 100, 100, 255]), "{n}");
    }
}

#[test]
fn depth_sorts_only_the_orders_that_ask_for_it() {
    let picture = sketch([2, 1], &mut Atlas::new(), |frame| {
        frame.deep_orders = vec![1];
        for (depth, color) in [(5.0, WHITE), (2.0, [255, 0, 0, 255])] {
            frame.depth = depth;
            for order in [0, 1] {
                frame.rect(order, [order as f32, 0.0], [1.0; 2], color);
            }
        }
    });
    assert_eq!(picture, "r#\n");
}

#[test]
fn hangul_syllables_have_pictures_of_their_own() {
    let atlas = &mut Atlas::new();
    let mut seen = std::collections::BTreeSet::new();
    let mut draw =
        |letter: char| sketch([9, 9], atlas, |frame| frame.text(0, &letter.to_string(), Text::new([0.0; 2], WHITE)));
    let missing = draw('中');
    seen.extend(('가'..='힣').step_by(7).map(&mut draw));
    assert!(seen.len() > 1500 && !seen.contains(&missing), "{}", seen.len());
    assert_eq!(draw('ㅡ').matches('#').count(), 9);
}
