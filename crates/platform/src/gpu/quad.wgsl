// Draws one quad for each instance. `fragment` is `Quad::texel_at` in another language, and `page/painter.js` has all
// of this in a third: change them together.

@group(0) @binding(0) var<uniform> canvas_size: vec4f;  // xy; the rest is padding that WebGL2 asks for
@group(0) @binding(1) var page: texture_2d<f32>;

struct Quad {
    @location(0) bounds: vec4u,  // min, max
    @location(1) source: vec4u,  // corner, size
    @location(2) origin: vec2f,
    @location(3) steps: vec4f,   // for x, for y
    @location(4) tint: vec4f,
}

// Nothing is interpolated: GPUs differ in how they do that, and it would move the edges of texels.
struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) min: vec2f,
    @location(1) @interpolate(flat, either) source: vec4f,
    @location(2) @interpolate(flat, either) origin: vec2f,
    @location(3) @interpolate(flat, either) steps: vec4f,
    @location(4) @interpolate(flat, either) tint: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Pixel {
    let bounds = vec4f(quad.bounds);
    let corner = select(bounds.xy, bounds.zw, vec2(index % 2 == 1, index >= 2));
    let position = corner / canvas_size.xy * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    return Pixel(vec4(position, 0.0, 1.0), bounds.xy, vec4f(quad.source), quad.origin, quad.steps, quad.tint);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let offset = floor(pixel.position.xy) - pixel.min;
    let place = pixel.origin + offset.y * pixel.steps.zw + offset.x * pixel.steps.xy;
    if any(place < vec2(0.0)) || any(place >= pixel.source.zw) {
        return vec4(0.0);
    }
    return textureLoad(page, vec2u(pixel.source.xy + floor(place)), 0) * pixel.tint;
}
