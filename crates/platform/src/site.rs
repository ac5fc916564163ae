//! The page that a game is played in. `browser.rs` is the other side of its scripts.

/// The page's files, by name. The first is the HTML, with placeholders such as `{{title}}`.
pub const PAGE: [(&str, &str); 7] = [
    ("index.html", include_str!("../page/index.html")),
    ("page.css", include_str!("../page/page.css")),
    ("page.js", include_str!("../page/page.js")),
    ("painter.js", include_str!("../page/painter.js")),
    ("sound.js", include_str!("../page/sound.js")),
    ("storage.js", include_str!("../page/storage.js")),
    ("touch.js", include_str!("../page/touch.js")),
];
