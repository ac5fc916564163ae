//! Blending, sprite effects, parts of images, shapes, transforms, groups and screen effects, as tiny pictures.

use runewheel_draw::{Pixmap, Rgba};

use crate::{Files, pictured};

/// A game with some small images, whose one handler draws.
fn drawn(size: [u32; 2], draw: &str) -> Files {
    with_images(pictured(size, "", &format!("on draw {{ {draw} }}")))
}

/// A game on a grey screen, in which an actor of the breed `it` stands in the middle.
fn shown(size: [u32; 2], breed: &str, start: &str) -> Files {
    let start = format!("on start {{ let it = spawn(\"it\", screen_size() / 2)\n{start} }}");
    with_images(pictured(size, &format!("[it]\n{breed}"), &start)).edited("#00000000", "#808080")
}

fn with_images(game: Files) -> Files {
    let images = [("dot", "#"), ("flag", "rg\nb#"), ("frame", "r#g\n#b#\ng#r"), ("swaps", "rg\ngb\nbr")];
    images
        .into_iter()
        .fold(game, |game, (name, art)| game.with(&format!("sprites/{name}.png"), Pixmap::from_ascii(art).to_png()))
}

#[track_caller]
fn rows(size: [u32; 2], draw: &str) -> String {
    drawn(size, draw).rows()
}

#[track_caller]
fn pixel(game: &Files) -> Rgba {
    game.picture().pixels()[0]
}

#[test]
fn a_blend_works_on_srgb_bytes_for_shapes_sprites_and_particles() {
    let cases = [
        ("normal", [192, 96, 64, 255]),
        ("add", [255, 160, 128, 255]),
        ("multiply", [128, 80, 64, 255]),
        ("screen", [192, 144, 128, 255]),
    ];
    for (blend, expected) in cases {
        let shape =
            drawn([1, 1], &format!(r##"draw_blend("{blend}"); draw_rect(vec2(0, 0), vec2(1, 1), "#ff400080")"##));
        let sprite =
            shown([1, 1], &format!("Sprite = {{ image = 'dot.png', tint = '#ff400080', blend = '{blend}' }}"), "");
        let sparks = format!(
            "Particles = {{ count = 1, speed = [0, 0], color = '#ff400080', end_color = '#ff400080', blend = '{blend}' }}"
        );
        let sparks = shown([1, 1], &sparks, r#"spawn_particles("it", it.pos)"#);
        assert_eq!([&shape.edited("#00000000", "#808080"), &sprite, &sparks].map(pixel), [expected; 3], "{blend}");
        assert_eq!(sparks.resume(&sparks.run(1).saved()).unwrap().picture().pixels(), [expected], "{blend}");
    }
    drawn([1, 1], r#"draw_blend("ad")"#).is_refused(&["`ad`", "add"]);
    shown([1, 1], "Sprite.blend = 'darken'", "").is_refused(&["breeds/all.toml:", "`darken`"]);
}

#[test]
fn a_flash_replaces_the_colour_by_its_opacity_and_keeps_the_shape() {
    let flashed =
        |flash| shown([3, 2], &format!("Sprite = {{ image = 'flag.png', flash = '{flash}', offset = [-0.5, 0] }}"), "");
    assert_eq!(flashed("#fff").rows(), "##+ ##+");
    assert_eq!(pixel(&flashed("#0000ff40")), [191, 0, 64, 255]);
}

#[test]
fn an_outline_goes_around_what_shows() {
    let outlined =
        |fields| shown([5, 5], &format!("Sprite = {{ image = 'dot.png', outline = '#f00', {fields} }}"), "").rows();
    assert_eq!(outlined("frame = 0"), "+++++ ++r++ +r#r+ ++r++ +++++");
    assert_eq!(outlined("outline_width = 2"), "+rrr+ rrrrr rr#rr rrrrr +rrr+");
}

#[test]
fn a_palette_swaps_the_colours_of_its_top_row() {
    let swapped = |row| {
        shown([2, 2], &format!("Sprite = {{ image = 'flag.png', palette = 'swaps.png', palette_row = {row} }}"), "")
            .rows()
    };
    assert_eq!([0, 1, 2, -1].map(swapped), ["rg b#", "gb b#", "br b#", "br b#"]);
}

#[test]
fn a_clip_holds_until_it_is_replaced_and_lies_within_one_that_was_pushed() {
    let clipped = |settings: &str| rows([5, 2], &format!(r##"{settings}; draw_rect(vec2(0, 0), vec2(9, 9), "#fff")"##));
    let (first, second) = ("draw_clip(vec2(1, 0), vec2(2, 1))", "draw_clip(vec2(2, 0), vec2(3, 2))");
    assert_eq!(clipped(first), ".##.. .....");
    assert_eq!(clipped(&format!("{first}; {second}")), "..### ..###");
    assert_eq!(clipped(&format!("{first}; draw_push(); {second}")), "..#.. .....");
    assert_eq!(clipped(&format!("{first}; draw_push(); {second}; draw_pop()")), ".##.. .....");
    assert_eq!(clipped(&format!("{first}; draw_clip()")), "##### #####");
    assert_eq!(clipped("draw_clip(vec2(3, 1), vec2(-2, -1))"), "..... .....");
    assert_eq!(rows([2, 2], r#"draw_clip(vec2(1, 0), vec2(1, 2)); draw_sprite("flag.png", vec2(1, 1))"#), ".g .#");
}

#[test]
fn an_image_is_drawn_in_part_in_nine_slices_and_tiled() {
    assert_eq!(rows([3, 2], r#"draw_image_part("frame.png", vec2(1, 0), vec2(1, 1), vec2(2, 2))"#), ".b# .#r");
    assert_eq!(rows([3, 1], r#"draw_image_part("flag.png", vec2(0, 0), vec2(-1, 0), vec2(9, 1))"#), ".rg");
    assert_eq!(rows([5, 4], r#"draw_nine_slice("frame.png", vec2(0, 0), vec2(5, 4), 1)"#), "r###g #bbb# #bbb# g###r");
    for border in [1, 7] {
        let corners_only = format!(r#"draw_nine_slice("flag.png", vec2(0, 0), vec2(4, 3), {border})"#);
        assert_eq!(rows([4, 3], &corners_only), "rrrg rrrg bbb#");
    }
    assert_eq!(rows([6, 3], r#"draw_tiled("flag.png", vec2(0, 0), vec2(5, 3))"#), "rgrgr. b#b#b. rgrgr.");
    assert_eq!(
        rows([3, 1], r##"draw_tiled("flag.png", vec2(-1000000, 0), vec2(9e9, 9e9), vec2(1, 1), "#fff")"##),
        "#b#"
    );
}

#[test]
fn textured_triangles_share_an_edge_without_a_gap_or_an_overlap() {
    let square = |side| {
        format!(
            "[vec2(0, 0), vec2({side}, 0), vec2(0, {side}), vec2({side}, 0), vec2({side}, {side}), vec2(0, {side})]"
        )
    };
    assert_eq!(
        rows([4, 4], &format!(r#"draw_triangles("flag.png", {}, {})"#, square(4), square(2))),
        "rrgg rrgg bb## bb##"
    );
    let veil = drawn([4, 4], &format!(r##"draw_triangles("dot.png", {}, {}, "#ffffff80")"##, square(4), square(1)));
    assert_eq!(veil.picture().pixels(), [[255, 255, 255, 128]; 16]);
    for side in 40..60 {
        let corners = format!(
            "[vec2(0, 0), vec2({side}, 0), vec2({side}, {side}), vec2(0, 0), vec2({side}, {side}), vec2(0, {side})]"
        );
        let veil = drawn([side; 2], &format!(r##"draw_triangles("dot.png", {corners}, {}, "#ffffff80")"##, square(1)));
        assert!(veil.picture().pixels().iter().all(|it| it[3] == 128), "{side}");
    }
}

#[test]
fn a_gradient_passes_from_one_colour_to_the_other() {
    let reds = |size, draw| Vec::from_iter(drawn(size, draw).picture().pixels().iter().map(|it| it[0]));
    assert_eq!(reds([1, 4], r##"draw_gradient(vec2(0, 0), vec2(1, 4), "#000", "#c80000")"##), [25, 75, 125, 175]);
    assert_eq!(reds([4, 1], r##"draw_gradient(vec2(0, 0), vec2(4, 1), "#000", "#c80000", PI)"##), [175, 125, 75, 25]);
    assert_eq!(
        reds([6, 1], r##"draw_radial_gradient(vec2(2.5, 0.5), 2.5, "#c80000", "#000")"##),
        [40, 120, 200, 120, 40, 0]
    );
}

#[test]
fn arcs_rounded_rectangles_and_polylines() {
    assert_eq!(rows([4, 4], r##"draw_arc(vec2(0, 0), 4, 0, PI / 2, "#fff")"##), "#### #### ###. ##..");
    assert_eq!(rows([4, 4], r##"draw_arc(vec2(0, 0), 4, 0, PI / 2, "#fff", 2)"##), "..## .### ###. ##..");
    assert_eq!(
        rows([6, 4], r##"draw_rounded_rect(vec2(0, 0), vec2(6, 4), 2, "#fff")"##),
        ".####. ###### ###### .####."
    );
    assert_eq!(
        rows([6, 4], r##"draw_rounded_rect(vec2(0, 0), vec2(6, 4), 0, "#fff", 1)"##),
        "###### #....# #....# ######"
    );
    let corner = r##"draw_polyline([vec2(0, 0), vec2(3, 0), vec2(3, 2)], "#fff", 1)"##;
    assert_eq!(rows([5, 3], corner), "####. ...#. ...#.");
    // Where a translucent line crosses itself or turns, it is no thicker.
    let knot =
        drawn([9, 9], r##"draw_polyline([vec2(1, 1), vec2(7, 7), vec2(7, 1), vec2(1, 7)], "#ffffff80", 3)"##).picture();
    assert!(knot.pixels().iter().all(|it| [0, 128].contains(&it[3])) && knot.row(4)[4][3] == 128);
}

#[test]
fn a_transform_moves_turns_and_scales_until_it_is_popped() {
    let flag = r#"draw_sprite("flag.png", vec2(1, 1))"#;
    assert_eq!(rows([4, 2], &format!("draw_translate(vec2(2, 0)); draw_rotate(PI / 2); {flag}")), "br.. #g..");
    assert_eq!(rows([4, 2], &format!("draw_scale(vec2(2, 1)); {flag}")), "rrgg bb##");
    assert_eq!(
        rows([4, 2], &format!("draw_push(); draw_scale(2); draw_pop(); draw_translate(vec2(1, 0)); {flag}")),
        ".rg. .b#."
    );
    assert_eq!(
        rows([4, 1], r##"draw_scale(10); draw_translate(vec2(0.1, 0)); draw_rect(vec2(0, 0), vec2(0.2, 1), "#f00")"##),
        ".rr."
    );
}

#[test]
fn settings_out_of_turn_are_faults() {
    let cases = [
        ("draw_pop()", "has no `draw_push`"),
        ("draw_begin_group(1); draw_pop()", "has no `draw_push`"),
        ("draw_push(); draw_end_group()", "has no `draw_begin_group`"),
        ("draw_begin_mask()", "not inside a group"),
        ("loop { draw_push() }", "no more than 256 pushes"),
        ("loop { draw_begin_group(1) }", "no more than 8 groups"),
        (r#"draw_triangles("dot.png", [vec2(0, 0)], [])"#, "three corners each"),
    ];
    for (draw, message) in cases {
        let mut run = drawn([1, 1], draw).run(1);
        run.picture();
        run.assert_fault(&[message]);
    }
}

#[test]
fn a_group_is_faded_and_masked_as_one() {
    let both = r##"draw_rect(vec2(0, 0), vec2(2, 1), "#f00"); draw_rect(vec2(1, 0), vec2(2, 1), "#0f0")"##;
    let faded = drawn([3, 1], &format!("draw_begin_group(0.5); {both}; draw_end_group()")).picture();
    assert_eq!(faded.pixels(), [[255, 0, 0, 128], [0, 255, 0, 128], [0, 255, 0, 128]]);
    let mask = r##"draw_begin_mask(); draw_rect(vec2(0, 0), vec2(2, 1), "#00f")"##;
    assert_eq!(
        rows(
            [4, 1],
            &format!(
                r#"draw_begin_group(1); {both}; {mask}; draw_end_group(); draw_sprite("dot.png", vec2(3.5, 0.5))"#
            )
        ),
        "rg.#"
    );
}

#[test]
fn a_blend_in_a_group_reaches_what_the_group_is_laid_on() {
    for (blend, expected) in [("multiply", 32), ("add", 192)] {
        let sprite =
            format!("Sprite = {{ image = 'dot.png', tint = '#404040', blend = '{blend}' }}\nCanvasGroup = {{}}");
        assert_eq!(pixel(&shown([1, 1], &sprite, "")), [expected, expected, expected, 255]);
    }
}

#[test]
fn a_canvas_group_takes_in_all_that_is_attached() {
    let breeds = "Sprite.image = 'dot.png'\nCanvasGroup.opacity = 0.5\n[part]\nSprite = { image = 'dot.png', tint = '#f00', order = 200 }";
    let start = r#"let part = spawn("part", it.pos); part.attach(it); spawn("part", it.pos + vec2(1, 0)).attach(part)
        spawn("part", vec2(0.5, 0.5))"#;
    let game = shown([3, 1], breeds, start);
    assert_eq!(game.run(3).picture().pixels(), [[255, 0, 0, 255], [192, 64, 64, 255], [192, 64, 64, 255]]);
    assert_eq!(game.edited("opacity = 0.5", "mask = 'dot.png'").rows(), "rr+");
}

/// The reds of a row of 9 pixels with a white one in its middle, under an effect.
fn reds_under(effect: &str) -> Vec<u8> {
    let game = shown([9, 1], &format!("Sprite.image = 'dot.png'\n{effect}"), "");
    game.picture().pixels().iter().map(|it| it[0]).collect()
}

#[test]
fn each_screen_effect_changes_what_lies_below_its_order() {
    let plain = [128, 128, 128, 128, 255, 128, 128, 128, 128];
    assert_eq!(reds_under("Fade.amount = 0.5"), [64, 64, 64, 64, 127, 64, 64, 64, 64]);
    assert_eq!(reds_under("Fade.order = 50"), [0, 0, 0, 0, 255, 0, 0, 0, 0]);
    assert_eq!(reds_under("Blur.radius = 2"), [128, 129, 135, 159, 179, 159, 135, 129, 128]);
    assert_eq!(reds_under("Bloom.radius = 2"), [128, 129, 142, 190, 255, 190, 142, 129, 128]);
    assert_eq!(reds_under("ColorGrade.brightness = 0.5"), [64, 64, 64, 64, 128, 64, 64, 64, 64]);
    assert_eq!(reds_under("ColorGrade.contrast = 0"), [128; 9]);
    assert_eq!(reds_under("Vignette = { strength = 1, radius = 0 }"), [40, 69, 98, 119, 255, 119, 98, 69, 40]);
    assert_eq!(reds_under("Crt = { curvature = 0, grille = 0.5 }"), [128, 64, 64, 128, 128, 64, 128, 64, 64]);
    for idle in
        ["ColorGrade = {}", "Blur.radius = 0", "Bloom.threshold = 1", "Shockwave.strength = 0", "Fade.amount = 0"]
    {
        assert_eq!(reds_under(idle), plain, "{idle}");
    }
    let grey = shown([1, 1], "Sprite = { image = 'dot.png', tint = '#0f0' }\nColorGrade.saturation = 0", "");
    assert_eq!(pixel(&grey), [182, 182, 182, 255]);
}

#[test]
fn a_shockwave_moves_only_what_is_in_its_ring() {
    let draw = r##"on start { spawn("wave", vec2(0, 0.5)) } on draw { draw_gradient(vec2(0, 0), vec2(16, 1), "#000", "#f00", 0) }"##;
    let picture =
        |wave| pictured([16, 1], &format!("wave.Shockwave = {{ radius = 8, width = 8, {wave} }}"), draw).picture();
    let (still, bent) = (picture("strength = 0"), picture("strength = 1"));
    let change = |(still, bent): (&Rgba, &Rgba)| ["-", ".", "+"][(bent[0].cmp(&still[0]) as i8 + 1) as usize];
    assert_eq!(String::from_iter(still.pixels().iter().zip(bent.pixels()).map(change)), "....++++----....");
}

#[test]
fn a_frame_that_is_too_much_work_is_cut_short_and_keeps_its_hud() {
    let floods = [
        ("Sprite.image = 'flag.png'", "it.scale = vec2(900, 900); it.rotation = 0.5"),
        ("Light = { radius = 9000, shadows = true }", r##"set_ambient("#000")"##),
        ("Blur = {}\nCrt.order = 900", ""),
        ("Sprite.image = 'flag.png'\nCanvasGroup = {}", "it.scale = vec2(900, 900)"),
    ];
    for (breed, setting) in floods {
        let handlers = format!(
            r#"on start {{ for i in 0..20000 {{ let it = spawn("it", vec2(160, 120)); {setting} }} }}
            on draw {{ draw_on_screen(); draw_order(5000); draw_sprite("frame.png", vec2(9, 9)) }}"#
        );
        let game = with_images(pictured([320, 240], &format!("[it]\n{breed}"), &handlers));
        let (cartridge, mut run, mut builder) =
            (game.load().unwrap(), game.run(1), runewheel_draw::FrameBuilder::default());
        let frame = builder.build(run.game.draw(1.0), cartridge.atlas(), runewheel_draw::Output::Screen);
        let cells =
            |quad: &runewheel_draw::Quad| i64::from(quad.max[0] - quad.min[0]) * i64::from(quad.max[1] - quad.min[1]);
        assert!(frame.is_cut_short && frame.quads.iter().map(cells).sum::<i64>() < 600_000_000, "{breed}");
        assert_eq!(frame.quads.last().unwrap().size, [3, 3], "{breed}");
    }
}

#[test]
fn a_shockwave_is_around_its_actor_in_each_pane_and_stays_there() {
    let breeds = |strength| {
        format!(
            "pane.Viewport = {{ size = [8, 1], split = true }}\nwave.Shockwave = {{ radius = 4, width = 4, strength = {strength} }}"
        )
    };
    let script = r##"on start {
        spawn("wave", vec2(102, 0.5)); spawn("pane", vec2(104, 0.5)); spawn("pane", vec2(96, 0.5), Viewport { top_left: vec2(8, 0) })
    }
    on draw { draw_gradient(vec2(92, 0), vec2(16, 1), "#000", "#f00", 0) }"##;
    let [still, bent] = [0, 1].map(|strength| pictured([16, 1], &breeds(strength), script).picture());
    let changes = still.pixels().iter().zip(bent.pixels()).map(|(still, bent)| if still == bent { '.' } else { '#' });
    assert_eq!(String::from_iter(changes), "....####....####");
}
