//! Holds the GPU renderer to the CPU rasteriser. Needs a graphics adapter; Mesa's software driver will do.

use fastrand::Rng;
use runewheel_draw::{
    Align, Atlas, AtlasId, Circle, DrawList, DrawnImage, Pixmap, Primitive, Rgba, Text, TileSprite, Zoom, rasterize,
};
use runewheel_platform::OffscreenGpu;

fn gpu() -> OffscreenGpu {
    OffscreenGpu::new().expect("these tests need a GPU or a software driver, such as Debian's mesa-vulkan-drivers")
}

/// Requires that 99.5% of pixels agree within 2/255 in every channel.
#[track_caller]
fn assert_alike(gpu: &mut OffscreenGpu, frame: &DrawList, atlas: &Atlas) {
    let on_gpu = gpu.render(frame, atlas, frame.size()).unwrap();
    let on_cpu = rasterize(frame, atlas);
    assert_eq!(on_gpu.size(), on_cpu.size());
    let differs = |(a, b): &(&Rgba, &Rgba)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    let wrong = on_gpu.pixels().iter().zip(on_cpu.pixels()).filter(differs).count();
    let all = on_cpu.pixels().len();
    assert!(wrong * 1000 <= all * 5, "{wrong} of {all} pixels differ");
}

/// A colour that is opaque as often as not, and sometimes clear.
fn color(rng: &mut Rng) -> Rgba {
    let alphas = [255, 255, 255, 0, rng.u8(..), rng.u8(..)];
    [rng.u8(..), rng.u8(..), rng.u8(..), alphas[rng.usize(..alphas.len())]]
}

/// Images of noise, in which any wrong texel shows. One is wide enough to need a page of its own.
fn images(rng: &mut Rng, atlas: &mut Atlas) -> [AtlasId; 6] {
    [[1, 1], [7, 5], [12, 10], [16, 16], [33, 20], [1100, 3]].map(|size| {
        let mut image = Pixmap::filled(size, [0; 4]);
        image.pixels_mut().fill_with(|| color(rng));
        atlas.add(&image)
    })
}

fn scene(seed: u64, size: [u32; 2]) -> (DrawList, Atlas) {
    let rng = &mut Rng::with_seed(seed);
    let mut frame = DrawList::new(size, [10, 20, 60, 255]);
    let mut atlas = Atlas::new();
    let images = images(rng, &mut atlas);
    for _ in 0..400 {
        let order = rng.i64(0..10);
        let pos = size.map(|side| rng.i32(-40..side as i32 * 4 + 40) as f32 / 4.0);
        let plain = DrawnImage { flip: [rng.bool(), rng.bool()], ..DrawnImage::new(rng.choice(images).unwrap(), pos) };
        let scale = [(); 2].map(|()| rng.choice([-2.0, 0.3, 0.5, 1.0, 1.5, 2.0, 3.0]).unwrap());
        let align = rng.choice([Align::Left, Align::Center, Align::Right]).unwrap();
        match rng.u8(0..9) {
            0 => frame.sprite(order, plain),
            1 => frame.sprite(order, DrawnImage { scale, tint: color(rng), ..plain }),
            2 => frame.sprite(order, DrawnImage { rotation: rng.f32() * 7.0, scale, tint: color(rng), ..plain }),
            3 => frame
                .sprite(order, DrawnImage { rotation: f32::from(rng.u8(..)) * std::f32::consts::FRAC_PI_4, ..plain }),
            4 => frame.rect(order, pos, [rng.f32() * 50.0, rng.f32() * 30.0], color(rng)),
            5 => {
                let zoom = Zoom::new(0.3 + 3.0 * rng.f64());
                let corner = pos.map(f64::from);
                let DrawnImage { image, flip, .. } = plain;
                let is_transposed = rng.bool();
                frame.push(
                    order,
                    Primitive::TileSprite(TileSprite {
                        image,
                        corner,
                        scale: scale.map(f32::abs),
                        zoom,
                        is_transposed,
                        flip,
                        tint: color(rng),
                    }),
                );
            }
            6 => frame.line(order, [pos, [rng.f32() * 300.0, rng.f32() * 200.0]], rng.f32() * 4.0, color(rng)),
            7 => {
                let radius = rng.f32() * 20.0;
                let thickness = rng.f32() * 20.0;
                frame.push(
                    order,
                    Primitive::Circle(Circle { center: pos, radius, thickness, squash: 1.0, color: color(rng) }),
                );
            }
            _ => {
                let text = Text { align, scale: rng.u32(1..4) as f32, ..Text::new(pos, color(rng)) };
                frame.text(order, "Wave 7\n← déjà 글", text);
            }
        }
    }
    frame.sort();
    (frame, atlas)
}

/// One renderer draws them all, so it also has to notice each new atlas and size.
#[test]
fn busy_scenes_match() {
    let mut gpu = gpu();
    for (seed, size) in [(1, [320, 240]), (2, [320, 240]), (3, [201, 333]), (4, [1280, 720])] {
        let (frame, atlas) = scene(seed, size);
        assert_alike(&mut gpu, &frame, &atlas);
    }
}

#[test]
fn an_empty_frame_is_its_background() {
    let picture = gpu().render(&DrawList::new([3, 2], [1, 128, 254, 255]), &Atlas::new(), [3, 2]).unwrap();
    assert_eq!(picture.pixels(), [[1, 128, 254, 255]; 6]);
}

#[test]
fn an_image_added_between_frames_is_drawn() {
    let mut gpu = gpu();
    let mut atlas = Atlas::new();
    let mut frame = DrawList::new([2, 2], [0, 0, 0, 255]);
    assert_eq!(gpu.render(&frame, &atlas, [2, 2]).unwrap().to_ascii(), "..\n..\n");
    frame.sprite(0, DrawnImage::new(atlas.add(&Pixmap::from_ascii("rg\nb#")), [1.0; 2]));
    assert_eq!(gpu.render(&frame, &atlas, [2, 2]).unwrap().to_ascii(), "rg\nb#\n");
}

#[test]
fn extreme_numbers_match() {
    let (mut gpu, mut atlas) = (gpu(), Atlas::new());
    let sprite = DrawnImage::new(atlas.add(&Pixmap::from_ascii("rgb\n#.r\ngb#")), [32.0; 2]);
    for scale in [[1e30, 1e30], [1e9, 0.01], [f32::MIN, 2.0], [1e-40, f32::MAX]] {
        let mut frame = DrawList::new([64, 64], [0, 0, 0, 255]);
        frame.sprite(0, DrawnImage { scale, rotation: 1e20, ..sprite });
        frame.rect(0, [-1e30, 60.0], [f32::MAX; 2], [255; 4]);
        assert_alike(&mut gpu, &frame, &atlas);
    }
}
