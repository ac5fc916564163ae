//! `embed!("folder")`.

use std::env;
use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr, Result};
use walkdir::{DirEntry, WalkDir};

/// What may be in a game's folder without being part of the game. All else may be a map's tileset.
const OTHERS: [&str; 6] = ["src", "target", "mods", "Cargo.toml", "Cargo.lock", "game.lock"];

pub(crate) fn expand(folder: &LitStr, has_tests: bool) -> Result<TokenStream> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(folder.value());
    let fail = |cause: &dyn std::fmt::Display| Error::new_spanned(folder, format!("cannot embed this folder: {cause}"));
    if !root.join("game.toml").is_file() {
        return Err(fail(&format_args!("there is no `{}`", root.join("game.toml").display())));
    }
    // The folder may also hold source, or be the crate's own.
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_the_games = entry.depth() > 1 || (!OTHERS.contains(&&*name) && (has_tests || name != "tests"));
        is_the_games && !name.starts_with(['.', '#', '~']) && !name.ends_with('~') && !name.ends_with(".rs")
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(&root).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
    {
        let entry = entry.map_err(|error| fail(&error))?;
        if entry.file_type().is_file() {
            let parts: Vec<_> = entry.path().iter().rev().take(entry.depth()).map(|it| it.to_string_lossy()).collect();
            let name = Vec::from_iter(parts.into_iter().rev()).join("/");
            let path = entry.path().to_string_lossy();
            // In a browser they come from the pack beside the program.
            files.push(quote!(#[cfg(not(target_family = "wasm"))] (#name, ::core::include_bytes!(#path))));
        }
    }
    let root = root.to_string_lossy();
    let origin = quote!(if ::core::cfg!(target_family = "wasm") { "" } else { #root });
    Ok(quote!(::runewheel::internal::embedded(#origin, ::core::cfg!(debug_assertions), &[#(#files),*])))
}
