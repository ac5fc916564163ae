// Draws one quad for each instance. This is the one source of every GPU's shaders: a test writes the GLSL in `page/`
// from it. `Shader` in the crate `draw` describes each function, and its rasteriser has them in Rust.
//
// Texels are loaded and mixed by hand. A GPU's own sampler would read past an image's edge on its page, and GPUs differ
// in how they round.

// `uniforms.rs` fills this in.
struct Material {
    target_size: vec2f,
    shift: vec2f,
    grain: f32,
    shader: f32,
    is_straight: f32,
    modulation: f32,
    flash: vec4f,
    // The shader's settings.
    a: vec4f,
    b: vec4f,
    c: vec4f,
    is_multiplied: f32,
}

@group(0) @binding(0) var<uniform> material: Material;
@group(1) @binding(0) var first: texture_2d<f32>;
@group(2) @binding(0) var second: texture_2d<f32>;

struct Quad {
    @location(0) bounds: vec4i,  // min, max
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

// The box of the first texture that a quad shows.
struct Source {
    corner: vec2f,
    size: vec2f,
    cells_per_texel: vec2f,
}

const SHADOW_BINS = 1024;
const HARD_EDGE = 1.0 / 64.0;

@vertex
fn vertex(@builtin(vertex_index) index: u32, quad: Quad) -> Pixel {
    let bounds = vec4f(quad.bounds);
    let corner = select(bounds.xy, bounds.zw, vec2(index % 2 == 1, index >= 2)) * material.grain + material.shift;
    let position = corner / material.target_size * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    let tint = vec4(quad.tint.rgb * quad.tint.a, quad.tint.a);
    return Pixel(vec4(position, 0.0, 1.0), bounds.xy, vec4f(quad.source), quad.origin, quad.steps, tint);
}

// A premultiplied texel. Past the source's edge, the nearest is taken.
fn texel(source: Source, at: vec2f) -> vec4f {
    let color = textureLoad(first, vec2i(source.corner + clamp(at, vec2(0.0), source.size - 1.0)), 0);
    return vec4(color.rgb * mix(1.0, color.a, material.is_straight), color.a);
}

fn nearest(source: Source, place: vec2f) -> vec4f {
    return texel(source, floor(place)) * f32(all(place >= vec2(0.0)) && all(place < source.size));
}

// How much of a cell at some place the source covers.
fn coverage(source: Source, place: vec2f, is_soft: bool) -> f32 {
    let near = place * source.cells_per_texel;
    let far = (source.size - place) * source.cells_per_texel;
    let soft = max(saturate(near + 0.5) + saturate(far + 0.5) - 1.0, vec2(0.0));
    return select(f32(all(min(near, far) >= vec2(-HARD_EDGE))), soft.x * soft.y, is_soft);
}

fn filtered(source: Source, place: vec2f, is_sharp: bool, is_soft: bool) -> vec4f {
    let past = clamp(place, vec2(0.0), source.size) + 0.5;
    let far = floor(past);
    let sharpness = select(vec2(1.0), max(source.cells_per_texel, vec2(1.0)), is_sharp);
    let share = saturate((past - far - 0.5) * sharpness + 0.5);
    let top = mix(texel(source, far - 1.0), texel(source, far - vec2(0.0, 1.0)), share.x);
    let bottom = mix(texel(source, far - vec2(1.0, 0.0)), texel(source, far), share.x);
    return mix(top, bottom, share.y) * coverage(source, place, is_soft);
}

fn gradient(source: Source, place: vec2f) -> vec4f {
    let is_soft = material.c.w > 0.0;
    let away = 2.0 * length(place - 0.5);
    var share = saturate(dot(place - 0.5, material.c.xy) + 0.5);
    var covered = coverage(source, place, is_soft);
    if material.c.z == 1.0 {
        share = saturate(away);
        covered = select(f32(away <= 1.0), saturate((1.0 - away) * source.cells_per_texel.x / 2.0 + 0.5), is_soft);
    } else if material.c.z == 2.0 {
        share = smoothstep(material.c.x, 1.0, away * sqrt(0.5));
    }
    return mix(material.a, material.b, share) * covered;
}

// How much light reaches a point around a lamp.
fn unshadowed(point: vec2f, cells_per_radius: f32) -> f32 {
    let is_wide = abs(point.x) >= abs(point.y);
    let turned = select(vec2(point.y, -point.x), point, is_wide);
    let side = select(1.5, 0.5, is_wide) + select(2.0, 0.0, turned.x > 0.0);
    let bin = (side + 4.0 + 0.5 * turned.y / (turned.x + 1e-20)) * SHADOW_BINS / 4.0 - 0.5;
    let bytes = round(textureLoad(second, vec2(i32(bin) & (SHADOW_BINS - 1), i32(material.b.y)), 0) * 255.0);
    let passes = saturate(((bytes.xz + 256.0 * bytes.yw) / 32767.0 - abs(turned.x)) * cells_per_radius + 0.5);
    return mix(passes.x, passes.y, fract(bin));
}

fn lamp(source: Source, place: vec2f) -> vec4f {
    let radius = max(source.size.x, source.size.y) / 2.0;
    let point = (place - source.size / 2.0) / radius;
    let away = length(point) + 1e-6;
    var light = vec3(smoothstep(0.0, 1.0, (1.0 - away) * material.a.y));
    if material.b.x > 0.0 {
        light = filtered(source, place, false, false).rgb;
    }
    light *= smoothstep(0.0, 1.0, (point.x / away - material.a.z) * material.a.w);
    if material.modulation == 3.0 {
        light *= unshadowed(point, radius * source.cells_per_texel.x);
    }
    return vec4(light * material.a.x, 0.0);
}

fn blur(source: Source, place: vec2f) -> vec4f {
    var weights = array(material.a.x, material.a.y, material.a.z, material.a.w, material.b.x, material.b.y, material.b.z);
    let along = vec2(1.0 - material.b.w, material.b.w);
    var sum = vec4(0.0);
    for (var offset = -6; offset <= 6; offset++) {
        sum += weights[abs(offset)] * texel(source, floor(place) + along * f32(offset));
    }
    return sum;
}

fn color_matrix(source: Source, place: vec2f) -> vec4f {
    let color = nearest(source, place);
    return vec4(dot(material.a, color), dot(material.b, color), dot(material.c, color), color.a);
}

fn shockwave(source: Source, place: vec2f) -> vec4f {
    let from_center = place - material.a.xy;
    let away = length(from_center) + 1e-3;
    let across = clamp(2.0 * (away - material.a.z) / material.a.w, -1.0, 1.0);
    // The factor brings the wave's peak to 1.
    let push = 3.5 * material.b.x * across * (1.0 - across * across) * (1.0 - across * across) / away;
    let is_within = all(place >= material.c.xy) && all(place < material.c.zw);
    let moved = max(min(place - from_center * push, material.c.zw - 0.5), material.c.xy + 0.5);
    return filtered(source, select(place, moved, is_within), false, false);
}

fn crt(source: Source, place: vec2f) -> vec4f {
    let point = 2.0 * place / source.size - 1.0;
    let bent = point * (1.0 + 0.25 * material.a.x * point.yx * point.yx);
    let phase = f32(u32(place.y) % u32(material.a.w)) / (material.a.w - 1.0);
    let grille = select(vec3(1.0 - material.a.z), vec3(1.0), vec3(u32(place.x) % 3) == vec3u(0, 1, 2));
    let seen = filtered(source, (bent + 1.0) * source.size / 2.0, false, true);
    return vec4(seen.rgb * grille * (1.0 - material.a.y * phase * phase), 1.0);
}

fn shade(source: Source, place: vec2f) -> vec4f {
    switch i32(material.shader) {
        case 1: { return filtered(source, place, material.a.x > 0.0, material.a.y > 0.0); }
        case 2: { return gradient(source, place); }
        case 3: { return lamp(source, place); }
        case 4: { return blur(source, place); }
        case 5: { return color_matrix(source, place); }
        case 6: { return shockwave(source, place); }
        case 7: { return crt(source, place); }
        default: { return nearest(source, place); }
    }
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    let cell = floor((pixel.position.xy - material.shift) / material.grain);
    let offset = cell - pixel.min;
    let place = pixel.origin + offset.y * pixel.steps.zw + offset.x * pixel.steps.xy;
    let texels_per_cell = sqrt(pixel.steps.xy * pixel.steps.xy + pixel.steps.zw * pixel.steps.zw);
    let source = Source(pixel.source.xy, pixel.source.zw, 1.0 / max(texels_per_cell, vec2(1e-6)));

    var color = saturate(shade(source, place) * pixel.tint);
    color = mix(color, vec4(material.flash.rgb, 1.0) * color.a, material.flash.a);
    if material.modulation == 1.0 || material.modulation == 2.0 {
        let other = textureLoad(second, vec2i(clamp(cell, vec2(0.0), vec2f(textureDimensions(second)) - 1.0)), 0);
        color *= select(other.aaaa, vec4(other.rgb, 1.0), material.modulation == 1.0);
    }
    if material.is_multiplied > 0.0 {
        // The factors on the target's colour, and as alpha how much they darken what will lie under the target.
        let factors = color.rgb + (1.0 - color.a);
        return vec4(factors, 1.0 - dot(factors, vec3(0.25, 0.5, 0.25)));
    }
    return color;
}
