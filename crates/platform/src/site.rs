//! The page that a game is played in. `browser.rs` is the other side of its scripts.

/// The page's HTML, with placeholders such as `{{title}}`. It holds its own style and the script that watches over
/// loading, so it can tell the player whichever other file fails to come.
pub fn page() -> String {
    include_str!("../page/index.html")
        .replace("{{page.css}}", include_str!("../page/page.css"))
        .replace("{{cover.js}}", include_str!("../page/cover.js"))
}

/// The page's modules, by name.
pub const SCRIPTS: [(&str, &str); 12] = [
    ("focus.js", include_str!("../page/focus.js")),
    ("gamepads.js", include_str!("../page/gamepads.js")),
    ("mixer.js", include_str!("../page/mixer.js")),
    ("page.js", include_str!("../page/page.js")),
    ("painter.js", include_str!("../page/painter.js")),
    ("shaders.js", include_str!("../page/shaders.js")),
    ("socket.js", include_str!("../page/socket.js")),
    ("sound.js", include_str!("../page/sound.js")),
    ("storage.js", include_str!("../page/storage.js")),
    ("toolbar.js", include_str!("../page/toolbar.js")),
    ("touch.js", include_str!("../page/touch.js")),
    ("typing.js", include_str!("../page/typing.js")),
];
