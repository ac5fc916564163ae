//! `#[derive(Data)]`. It only lists fields and variants; what is done with each is in the game crate's `rust/data.rs`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Field, Fields, LitStr, Result};

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a type that scripts can name cannot be generic"));
    }
    let is_ours = |attribute: &&Attribute| attribute.path().is_ident("data");
    let misplaced = match &input.data {
        Data::Enum(data) => {
            let fields = data.variants.iter().flat_map(|variant| &variant.fields).flat_map(|field| &field.attrs);
            input
                .attrs
                .iter()
                .chain(data.variants.iter().flat_map(|variant| &variant.attrs))
                .chain(fields)
                .find(is_ours)
        }
        _ => None,
    };
    if let Some(attribute) = misplaced {
        return Err(Error::new_spanned(
            attribute,
            "`#[data]` is for structs; a variant's values go by their positions",
        ));
    }
    let implementation = match &input.data {
        Data::Struct(data) => record(input, &data.fields)?,
        Data::Enum(data) => choice(input, data),
        Data::Union(_) => return Err(Error::new_spanned(&input.ident, "`Data` takes a struct or an enum")),
    };
    Ok(quote! {
        #[allow(unused_variables, unused_mut, unused_imports)]
        const _: () = {
            use ::core::result::Result::{self, Ok};
            use ::runewheel::internal as __engine;
            #implementation
        };
    })
}

/// The old names in `#[data(was = "…")]`.
fn former_names(field: &Field) -> Result<Vec<LitStr>> {
    let mut names = Vec::new();
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("data")) {
        attribute.parse_nested_meta(|meta| match meta.path.is_ident("was") {
            true => meta.value()?.parse().map(|name| names.push(name)),
            false => Err(meta.error("expected `was = \"old_name\"`")),
        })?;
    }
    Ok(names)
}

fn record(input: &DeriveInput, fields: &Fields) -> Result<TokenStream> {
    if let Fields::Unnamed(fields) = fields {
        return Err(Error::new_spanned(
            fields,
            "breeds, scripts and saves know fields by their names, so give these some",
        ));
    }
    let ident = &input.ident;
    let name = input.ident.unraw().to_string();
    let (members, types): (Vec<_>, Vec<_>) = fields.iter().map(|field| (&field.ident, &field.ty)).unzip();
    let names = members.iter().flat_map(|member| member.iter().map(|member| member.unraw().to_string()));
    let former = fields.iter().map(former_names).collect::<Result<Vec<_>>>()?;
    let positions = 0..fields.len();
    let mut default = quote!(None);
    for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("data")) {
        attribute.parse_nested_meta(|meta| {
            meta.path.is_ident("default").then_some(()).ok_or(meta.error("expected `default`"))
        })?;
        default = quote!(Some(<Self as ::core::default::Default>::default));
    }
    Ok(quote! {
        impl __engine::Record for #ident {
            const NAME: &'static str = #name;
            const DEFAULT: ::core::option::Option<fn() -> Self> = ::core::option::Option::#default;
            const SLOTS: usize = 0 #(+ <#types as __engine::Data>::WIDTH)*;

            fn members(schema: &mut __engine::Schema) -> ::std::vec::Vec<__engine::Member> {
                ::std::vec![#(schema.member::<#types>(#names, &[#(#former),*])),*]
            }

            #[inline]
            fn read_fields(mut slots: &[u64], source: &mut __engine::Source<'_>) -> Result<Self, __engine::Fault> {
                Ok(Self { #(#members: source.take(&mut slots)?),* })
            }

            #[inline]
            fn write_fields(
                &self,
                types: impl Fn(usize) -> __engine::TypeId,
                mut slots: &mut [u64],
                sink: &mut __engine::Sink<'_>,
            ) -> Result<(), __engine::Fault> {
                #(sink.put(&self.#members, types(#positions), &mut slots)?;)*
                Ok(())
            }
        }
    })
}

fn choice(input: &DeriveInput, data: &DataEnum) -> TokenStream {
    let ident = &input.ident;
    let name = input.ident.unraw().to_string();
    let mut declarations = Vec::new();
    let mut readers = Vec::new();
    let mut writers = Vec::new();
    for (tag, variant) in (0u64..).zip(&data.variants) {
        let members = variant.fields.members();
        let types = variant.fields.iter().map(|field| &field.ty);
        let (variant, positions) = (&variant.ident, 0..variant.fields.len());
        let values: Vec<_> = positions.clone().map(|at| format_ident!("value{at}")).collect();
        let name = variant.unraw().to_string();
        let taken = members.clone();
        declarations.push(quote!((#name, ::std::vec![#(<#types as __engine::Data>::declare_shape(schema)),*])));
        readers.push(quote!(#tag => Ok(Self::#variant { #(#taken: source.take(&mut slots)?),* })));
        writers.push(quote! {
            Self::#variant { #(#members: #values),* } => sink.variant(ty, #tag, slots, |types, mut slots, sink| {
                #(sink.put(#values, types[#positions], &mut slots)?;)*
                Ok(())
            })
        });
    }
    quote! {
        impl __engine::Data for #ident {
            fn declare_shape(schema: &mut __engine::Schema) -> __engine::Shape {
                schema.choice::<Self>(#name, |schema| ::std::vec![#(#declarations),*])
            }

            #[inline]
            fn read_slots(slots: &[u64], source: &mut __engine::Source<'_>) -> Result<Self, __engine::Fault> {
                let tag = slots[0] >> 32;
                source.object(slots[0], |mut slots, source| match tag {
                    #(#readers,)*
                    _ => ::core::unreachable!("scripts have the same variants"),
                })
            }

            #[inline]
            fn write_slots(
                &self,
                ty: __engine::TypeId,
                slots: &mut [u64],
                sink: &mut __engine::Sink<'_>,
            ) -> Result<(), __engine::Fault> {
                match self { #(#writers,)* }
            }
        }
    }
}
