// Written from `src/gpu/quad.wgsl` by `UPDATE=1 cargo test --workspace`. Do not edit.

export const VERTEX = `#version 300 es

precision highp float;
precision highp int;

struct Material {
    vec2 target_size;
    vec2 shift;
    float grain;
    float shader;
    float is_straight;
    float modulation;
    vec4 flash;
    vec4 a;
    vec4 b;
    vec4 c;
    float is_multiplied;
};
struct Quad {
    ivec4 bounds;
    uvec4 source;
    vec2 origin;
    vec4 steps;
    vec4 tint;
};
struct Pixel {
    vec4 position;
    vec2 min_;
    vec4 source;
    vec2 origin;
    vec4 steps;
    vec4 tint;
};
struct Source {
    vec2 corner;
    vec2 size;
    vec2 cells_per_texel;
};
layout(std140) uniform Material_block_0Vertex { Material _group_0_binding_0_vs; };

layout(location = 0) in ivec4 _p2vs_location0;
layout(location = 1) in uvec4 _p2vs_location1;
layout(location = 2) in vec2 _p2vs_location2;
layout(location = 3) in vec4 _p2vs_location3;
layout(location = 4) in vec4 _p2vs_location4;
flat out vec2 _vs2fs_location0;
flat out vec4 _vs2fs_location1;
flat out vec2 _vs2fs_location2;
flat out vec4 _vs2fs_location3;
flat out vec4 _vs2fs_location4;

float coverage(Source source_2, vec2 place_1, bool is_soft) {
    vec2 near = (place_1 * source_2.cells_per_texel);
    vec2 far = ((source_2.size - place_1) * source_2.cells_per_texel);
    vec2 soft = max(((clamp((near + vec2(0.5)), vec2(0.0), vec2(1.0)) + clamp((far + vec2(0.5)), vec2(0.0), vec2(1.0))) - vec2(1.0)), vec2(0.0));
    return (is_soft ? (soft.x * soft.y) : float(all(greaterThanEqual(min(near, far), vec2(-0.015625)))));
}

vec4 gradient(Source source_4, vec2 place_3) {
    float share = 0.0;
    float covered = 0.0;
    float _e5 = _group_0_binding_0_vs.c.w;
    bool is_soft_2 = (_e5 > 0.0);
    float away = (2.0 * length((place_3 - vec2(0.5))));
    vec4 _e19 = _group_0_binding_0_vs.c;
    share = clamp((dot((place_3 - vec2(0.5)), _e19.xy) + 0.5), 0.0, 1.0);
    float _e26 = coverage(source_4, place_3, is_soft_2);
    covered = _e26;
    float _e31 = _group_0_binding_0_vs.c.z;
    if ((_e31 == 1.0)) {
        share = clamp(away, 0.0, 1.0);
        covered = (is_soft_2 ? clamp(((((1.0 - away) * source_4.cells_per_texel.x) / 2.0) + 0.5), 0.0, 1.0) : float((away <= 1.0)));
    } else {
        float _e52 = _group_0_binding_0_vs.c.z;
        if ((_e52 == 2.0)) {
            float _e58 = _group_0_binding_0_vs.c.x;
            share = smoothstep(_e58, 1.0, (away * 0.70710677));
        }
    }
    vec4 _e65 = _group_0_binding_0_vs.a;
    vec4 _e68 = _group_0_binding_0_vs.b;
    float _e69 = share;
    float _e71 = covered;
    return (mix(_e65, _e68, _e69) * _e71);
}

void main() {
    uint index = uint(gl_VertexID);
    Quad quad = Quad(_p2vs_location0, _p2vs_location1, _p2vs_location2, _p2vs_location3, _p2vs_location4);
    vec4 bounds = vec4(quad.bounds);
    float _e16 = _group_0_binding_0_vs.grain;
    vec2 _e20 = _group_0_binding_0_vs.shift;
    vec2 corner = ((mix(bounds.xy, bounds.zw, bvec2(((index - 2u * (index / 2u)) == 1u), (index >= 2u))) * _e16) + _e20);
    vec2 _e24 = _group_0_binding_0_vs.target_size;
    vec2 position = (((corner / _e24) * vec2(2.0, -2.0)) + vec2(-1.0, 1.0));
    vec4 tint = vec4((quad.tint.xyz * quad.tint.w), quad.tint.w);
    Pixel _tmp_return = Pixel(vec4(position, 0.0, 1.0), bounds.xy, vec4(quad.source), quad.origin, quad.steps, tint);
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.min_;
    _vs2fs_location1 = _tmp_return.source;
    _vs2fs_location2 = _tmp_return.origin;
    _vs2fs_location3 = _tmp_return.steps;
    _vs2fs_location4 = _tmp_return.tint;
    gl_Position.yz = vec2(-gl_Position.y, gl_Position.z * 2.0 - gl_Position.w);
    return;
}`;

export const FRAGMENT = `#version 300 es

precision highp float;
precision highp int;

struct Material {
    vec2 target_size;
    vec2 shift;
    float grain;
    float shader;
    float is_straight;
    float modulation;
    vec4 flash;
    vec4 a;
    vec4 b;
    vec4 c;
    float is_multiplied;
};
struct Quad {
    ivec4 bounds;
    uvec4 source;
    vec2 origin;
    vec4 steps;
    vec4 tint;
};
struct Pixel {
    vec4 position;
    vec2 min_;
    vec4 source;
    vec2 origin;
    vec4 steps;
    vec4 tint;
};
struct Source {
    vec2 corner;
    vec2 size;
    vec2 cells_per_texel;
};
layout(std140) uniform Material_block_0Fragment { Material _group_0_binding_0_fs; };

uniform highp sampler2D _group_1_binding_0_fs;

uniform highp sampler2D _group_2_binding_0_fs;

flat in vec2 _vs2fs_location0;
flat in vec4 _vs2fs_location1;
flat in vec2 _vs2fs_location2;
flat in vec4 _vs2fs_location3;
flat in vec4 _vs2fs_location4;
layout(location = 0) out vec4 _fs2p_location0;

vec4 texel(Source source, vec2 at) {
    vec4 color_1 = texelFetch(_group_1_binding_0_fs, ivec2((source.corner + clamp(at, vec2(0.0), (source.size - vec2(1.0))))), 0);
    float _e19 = _group_0_binding_0_fs.is_straight;
    return vec4((color_1.xyz * mix(1.0, color_1.w, _e19)), color_1.w);
}

vec4 nearest(Source source_1, vec2 place) {
    bool local_1 = false;
    vec4 _e3 = texel(source_1, floor(place));
    if (all(greaterThanEqual(place, vec2(0.0)))) {
        local_1 = all(lessThan(place, source_1.size));
    } else {
        local_1 = false;
    }
    bool _e14 = local_1;
    return (_e3 * float(_e14));
}

float coverage(Source source_2, vec2 place_1, bool is_soft) {
    vec2 near = (place_1 * source_2.cells_per_texel);
    vec2 far = ((source_2.size - place_1) * source_2.cells_per_texel);
    vec2 soft = max(((clamp((near + vec2(0.5)), vec2(0.0), vec2(1.0)) + clamp((far + vec2(0.5)), vec2(0.0), vec2(1.0))) - vec2(1.0)), vec2(0.0));
    return (is_soft ? (soft.x * soft.y) : float(all(greaterThanEqual(min(near, far), vec2(-0.015625)))));
}

vec4 filtered(Source source_3, vec2 place_2, bool is_sharp, bool is_soft_1) {
    vec2 past = (clamp(place_2, vec2(0.0), source_3.size) + vec2(0.5));
    vec2 far_1 = floor(past);
    vec2 sharpness = (is_sharp ? max(source_3.cells_per_texel, vec2(1.0)) : vec2(1.0));
    vec2 share_1 = clamp(((((past - far_1) - vec2(0.5)) * sharpness) + vec2(0.5)), vec2(0.0), vec2(1.0));
    vec4 _e31 = texel(source_3, (far_1 - vec2(1.0)));
    vec4 _e36 = texel(source_3, (far_1 - vec2(0.0, 1.0)));
    vec4 top = mix(_e31, _e36, share_1.x);
    vec4 _e43 = texel(source_3, (far_1 - vec2(1.0, 0.0)));
    vec4 _e44 = texel(source_3, far_1);
    vec4 bottom = mix(_e43, _e44, share_1.x);
    float _e49 = coverage(source_3, place_2, is_soft_1);
    return (mix(top, bottom, share_1.y) * _e49);
}

vec4 gradient(Source source_4, vec2 place_3) {
    float share = 0.0;
    float covered = 0.0;
    float _e5 = _group_0_binding_0_fs.c.w;
    bool is_soft_2 = (_e5 > 0.0);
    float away = (2.0 * length((place_3 - vec2(0.5))));
    vec4 _e19 = _group_0_binding_0_fs.c;
    share = clamp((dot((place_3 - vec2(0.5)), _e19.xy) + 0.5), 0.0, 1.0);
    float _e26 = coverage(source_4, place_3, is_soft_2);
    covered = _e26;
    float _e31 = _group_0_binding_0_fs.c.z;
    if ((_e31 == 1.0)) {
        share = clamp(away, 0.0, 1.0);
        covered = (is_soft_2 ? clamp(((((1.0 - away) * source_4.cells_per_texel.x) / 2.0) + 0.5), 0.0, 1.0) : float((away <= 1.0)));
    } else {
        float _e52 = _group_0_binding_0_fs.c.z;
        if ((_e52 == 2.0)) {
            float _e58 = _group_0_binding_0_fs.c.x;
            share = smoothstep(_e58, 1.0, (away * 0.70710677));
        }
    }
    vec4 _e65 = _group_0_binding_0_fs.a;
    vec4 _e68 = _group_0_binding_0_fs.b;
    float _e69 = share;
    float _e71 = covered;
    return (mix(_e65, _e68, _e69) * _e71);
}

float unshadowed(vec2 point, float cells_per_radius) {
    bool is_wide = (abs(point.x) >= abs(point.y));
    vec2 turned = (is_wide ? point : vec2(point.y, -(point.x)));
    float side = ((is_wide ? 0.5 : 1.5) + ((turned.x > 0.0) ? 0.0 : 2.0));
    float bin = (((((side + 4.0) + ((0.5 * turned.y) / (turned.x + 1e-20))) * 1024.0) / 4.0) - 0.5);
    float _e45 = _group_0_binding_0_fs.b.y;
    vec4 _e49 = texelFetch(_group_2_binding_0_fs, ivec2((int(bin) & 1023), int(_e45)), 0);
    vec4 bytes = roundEven((_e49 * 255.0));
    vec2 passes = clamp((((((bytes.xz + (256.0 * bytes.yw)) / vec2(32767.0)) - vec2(abs(turned.x))) * cells_per_radius) + vec2(0.5)), vec2(0.0), vec2(1.0));
    return mix(passes.x, passes.y, fract(bin));
}

vec4 lamp(Source source_5, vec2 place_4) {
    vec3 light = vec3(0.0);
    float radius = (max(source_5.size.x, source_5.size.y) / 2.0);
    vec2 point_1 = ((place_4 - (source_5.size / vec2(2.0))) / vec2(radius));
    float away_1 = (length(point_1) + 1e-6);
    float _e24 = _group_0_binding_0_fs.a.y;
    light = vec3(smoothstep(0.0, 1.0, ((1.0 - away_1) * _e24)));
    float _e34 = _group_0_binding_0_fs.b.x;
    if ((_e34 > 0.0)) {
        vec4 _e39 = filtered(source_5, place_4, false, false);
        light = _e39.xyz;
    }
    vec3 _e41 = light;
    float _e47 = _group_0_binding_0_fs.a.z;
    float _e52 = _group_0_binding_0_fs.a.w;
    light = (_e41 * smoothstep(0.0, 1.0, (((point_1.x / away_1) - _e47) * _e52)));
    float _e60 = _group_0_binding_0_fs.modulation;
    if ((_e60 == 3.0)) {
        vec3 _e63 = light;
        float _e67 = unshadowed(point_1, (radius * source_5.cells_per_texel.x));
        light = (_e63 * _e67);
    }
    vec3 _e69 = light;
    float _e73 = _group_0_binding_0_fs.a.x;
    return vec4((_e69 * _e73), 0.0);
}

vec4 blur(Source source_6, vec2 place_5) {
    float weights[7] = float[7](0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    vec4 sum = vec4(0.0);
    int offset = -6;
    float _e5 = _group_0_binding_0_fs.a.x;
    float _e9 = _group_0_binding_0_fs.a.y;
    float _e13 = _group_0_binding_0_fs.a.z;
    float _e17 = _group_0_binding_0_fs.a.w;
    float _e21 = _group_0_binding_0_fs.b.x;
    float _e25 = _group_0_binding_0_fs.b.y;
    float _e29 = _group_0_binding_0_fs.b.z;
    weights = float[7](_e5, _e9, _e13, _e17, _e21, _e25, _e29);
    float _e35 = _group_0_binding_0_fs.b.w;
    float _e41 = _group_0_binding_0_fs.b.w;
    vec2 along = vec2((1.0 - _e35), _e41);
    bool loop_init = true;
    while(true) {
        if (!loop_init) {
            int _e65 = offset;
            offset = (_e65 + 1);
        }
        loop_init = false;
        int _e48 = offset;
        if ((_e48 <= 6)) {
        } else {
            break;
        }
        {
            vec4 _e51 = sum;
            int _e52 = offset;
            float _e55 = weights[abs(_e52)];
            int _e57 = offset;
            vec4 _e61 = texel(source_6, (floor(place_5) + (along * float(_e57))));
            sum = (_e51 + (_e55 * _e61));
        }
    }
    vec4 _e67 = sum;
    return _e67;
}

vec4 color_matrix(Source source_7, vec2 place_6) {
    vec4 _e2 = nearest(source_7, place_6);
    vec4 _e5 = _group_0_binding_0_fs.a;
    vec4 _e9 = _group_0_binding_0_fs.b;
    vec4 _e13 = _group_0_binding_0_fs.c;
    return vec4(dot(_e5, _e2), dot(_e9, _e2), dot(_e13, _e2), _e2.w);
}

vec4 shockwave(Source source_8, vec2 place_7) {
    bool local_2 = false;
    vec4 _e4 = _group_0_binding_0_fs.a;
    vec2 from_center = (place_7 - _e4.xy);
    float away_2 = (length(from_center) + 0.001);
    float _e13 = _group_0_binding_0_fs.a.z;
    float _e20 = _group_0_binding_0_fs.a.w;
    float across = clamp(((2.0 * (away_2 - _e13)) / _e20), -1.0, 1.0);
    float _e28 = _group_0_binding_0_fs.b.x;
    float push = (((((3.5 * _e28) * across) * (1.0 - (across * across))) * (1.0 - (across * across))) / away_2);
    vec4 _e43 = _group_0_binding_0_fs.c;
    if (all(greaterThanEqual(place_7, _e43.xy))) {
        vec4 _e51 = _group_0_binding_0_fs.c;
        local_2 = all(lessThan(place_7, _e51.zw));
    } else {
        local_2 = false;
    }
    bool is_within = local_2;
    vec4 _e61 = _group_0_binding_0_fs.c;
    vec4 _e69 = _group_0_binding_0_fs.c;
    vec2 moved = max(min((place_7 - (from_center * push)), (_e61.zw - vec2(0.5))), (_e69.xy + vec2(0.5)));
    vec4 _e78 = filtered(source_8, (is_within ? moved : place_7), false, false);
    return _e78;
}

vec4 crt(Source source_9, vec2 place_8) {
    vec2 point_2 = (((2.0 * place_8) / source_9.size) - vec2(1.0));
    float _e12 = _group_0_binding_0_fs.a.x;
    vec2 bent = (point_2 * (vec2(1.0) + (((0.25 * _e12) * point_2.yx) * point_2.yx)));
    uint _e24 = uint(place_8.y);
    float _e28 = _group_0_binding_0_fs.a.w;
    uint _e29 = uint(_e28);
    float _e35 = _group_0_binding_0_fs.a.w;
    float phase = (float((_e24 - _e29 * (_e24 / _e29))) / (_e35 - 1.0));
    float _e42 = _group_0_binding_0_fs.a.z;
    uint _e47 = uint(place_8.x);
    vec3 grille = mix(vec3((1.0 - _e42)), vec3(1.0), equal(uvec3((_e47 - 3u * (_e47 / 3u))), uvec3(0u, 1u, 2u)));
    vec4 _e69 = filtered(source_9, (((bent + vec2(1.0)) * source_9.size) / vec2(2.0)), false, true);
    float _e75 = _group_0_binding_0_fs.a.y;
    return vec4(((_e69.xyz * grille) * (1.0 - ((_e75 * phase) * phase))), 1.0);
}

vec4 shade(Source source_10, vec2 place_9) {
    float _e4 = _group_0_binding_0_fs.shader;
    switch(int(_e4)) {
        case 1: {
            float _e9 = _group_0_binding_0_fs.a.x;
            float _e15 = _group_0_binding_0_fs.a.y;
            vec4 _e18 = filtered(source_10, place_9, (_e9 > 0.0), (_e15 > 0.0));
            return _e18;
        }
        case 2: {
            vec4 _e19 = gradient(source_10, place_9);
            return _e19;
        }
        case 3: {
            vec4 _e20 = lamp(source_10, place_9);
            return _e20;
        }
        case 4: {
            vec4 _e21 = blur(source_10, place_9);
            return _e21;
        }
        case 5: {
            vec4 _e22 = color_matrix(source_10, place_9);
            return _e22;
        }
        case 6: {
            vec4 _e23 = shockwave(source_10, place_9);
            return _e23;
        }
        case 7: {
            vec4 _e24 = crt(source_10, place_9);
            return _e24;
        }
        default: {
            vec4 _e25 = nearest(source_10, place_9);
            return _e25;
        }
    }
}

void main() {
    Pixel pixel = Pixel(gl_FragCoord, _vs2fs_location0, _vs2fs_location1, _vs2fs_location2, _vs2fs_location3, _vs2fs_location4);
    vec4 color = vec4(0.0);
    bool local = false;
    vec2 _e5 = _group_0_binding_0_fs.shift;
    float _e9 = _group_0_binding_0_fs.grain;
    vec2 cell = floor(((pixel.position.xy - _e5) / vec2(_e9)));
    vec2 offset_1 = (cell - pixel.min_);
    vec2 place_10 = ((pixel.origin + (offset_1.y * pixel.steps.zw)) + (offset_1.x * pixel.steps.xy));
    vec2 texels_per_cell = sqrt(((pixel.steps.xy * pixel.steps.xy) + (pixel.steps.zw * pixel.steps.zw)));
    Source source_11 = Source(pixel.source.xy, pixel.source.zw, (vec2(1.0) / max(texels_per_cell, vec2(1e-6))));
    vec4 _e49 = shade(source_11, place_10);
    color = clamp((_e49 * pixel.tint), vec4(0.0), vec4(1.0));
    vec4 _e54 = color;
    vec4 _e57 = _group_0_binding_0_fs.flash;
    float _e62 = color.w;
    float _e67 = _group_0_binding_0_fs.flash.w;
    color = mix(_e54, (vec4(_e57.xyz, 1.0) * _e62), _e67);
    float _e71 = _group_0_binding_0_fs.modulation;
    if (!((_e71 == 1.0))) {
        float _e79 = _group_0_binding_0_fs.modulation;
        local = (_e79 == 2.0);
    } else {
        local = true;
    }
    bool _e83 = local;
    if (_e83) {
        vec4 other = texelFetch(_group_2_binding_0_fs, ivec2(clamp(cell, vec2(0.0), (vec2(uvec2(textureSize(_group_2_binding_0_fs, 0).xy)) - vec2(1.0)))), 0);
        vec4 _e97 = color;
        float _e104 = _group_0_binding_0_fs.modulation;
        color = (_e97 * ((_e104 == 1.0) ? vec4(other.xyz, 1.0) : other.wwww));
    }
    float _e111 = _group_0_binding_0_fs.is_multiplied;
    if ((_e111 > 0.0)) {
        vec4 _e114 = color;
        float _e117 = color.w;
        vec3 factors = (_e114.xyz + vec3((1.0 - _e117)));
        _fs2p_location0 = vec4(factors, (1.0 - dot(factors, vec3(0.25, 0.5, 0.25))));
        return;
    }
    vec4 _e130 = color;
    _fs2p_location0 = _e130;
    return;
}`;
