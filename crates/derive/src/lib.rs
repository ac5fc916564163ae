//! Internal to Runewheel: the macros that it exports. Their documentation is on those exports.

#![forbid(unsafe_code)]

mod data;
mod embed;

use proc_macro::TokenStream;
use syn::parse_macro_input;

#[expect(missing_docs, reason = "see the crate's")]
#[proc_macro_derive(Data, attributes(data))]
pub fn derive_data(input: TokenStream) -> TokenStream {
    data::derive(&parse_macro_input!(input)).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[expect(missing_docs, reason = "see the crate's")]
#[proc_macro]
pub fn embed(input: TokenStream) -> TokenStream {
    embed::expand(&parse_macro_input!(input), false).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Embeds a game with its tests, for `runewheel new` to copy.
#[proc_macro]
pub fn template(input: TokenStream) -> TokenStream {
    embed::expand(&parse_macro_input!(input), true).unwrap_or_else(syn::Error::into_compile_error).into()
}
