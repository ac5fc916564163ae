// Stretches the canvas over the viewport. Each pixel takes the nearest texel, so edges stay sharp.

@group(0) @binding(0) var canvas: texture_2d<f32>;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) place: vec2f,  // from (0, 0) at the top left to (1, 1)
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Pixel {
    let corner = vec2f(vec2(index % 2, index / 2));
    return Pixel(vec4(corner * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), corner);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    return textureLoad(canvas, vec2u(pixel.place * vec2f(textureDimensions(canvas))), 0);
}
