//! `#[derive(Data)]`. It only lists fields and variants; what is done with each is in the VM's `convert.rs`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Fields, Ident, LitStr, Result};

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    if !input.generics.params.is_empty() {
        return Err(Error::new_spanned(&input.generics, "a type that scripts can name cannot be generic"));
    }
    let implementation = match &input.data {
        Data::Struct(data) => record(input, &data.fields)?,
        Data::Enum(data) => choice(input, data)?,
        Data::Union(_) => return Err(Error::new_spanned(&input.ident, "`Data` takes a struct or an enum")),
    };
    Ok(quote! {
        #[allow(unused_variables, unused_mut, unused_imports, dead_code)]
        const _: () = {
            use ::core::result::Result::Ok;
            use ::runewheel::internal as __engine;
            #implementation
        };
    })
}

/// What `#[data(…)]` says of a type, a variant or a field.
#[derive(Default)]
struct Options {
    /// The old names, from `was = "…"`.
    former_names: Vec<LitStr>,
    has_default: bool,
    /// Whether `offsets` is given, which the engine's own components use to get a constant for each field.
    has_offsets: bool,
    /// From `struct_name = "…"`: an engine component's name as a value, so that it leaves its own name to scripts.
    struct_name: Option<LitStr>,
}

/// Reads the `#[data(…)]` attributes. Only a struct `takes_default`.
fn options(attributes: &[Attribute], takes_default: bool) -> Result<Options> {
    let mut options = Options::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("data")) {
        attribute.parse_nested_meta(|meta| match takes_default {
            _ if meta.path.is_ident("was") => meta.value()?.parse().map(|name| options.former_names.push(name)),
            true if meta.path.is_ident("default") => {
                options.has_default = true;
                Ok(())
            }
            true if meta.path.is_ident("offsets") => {
                options.has_offsets = true;
                Ok(())
            }
            true if meta.path.is_ident("struct_name") => meta.value()?.parse().map(|it| options.struct_name = Some(it)),
            true => Err(meta.error("expected `default` or `was = \"old_name\"`")),
            false => Err(meta.error("expected `was = \"old_name\"`")),
        })?;
    }
    Ok(options)
}

/// An expression for the `Member` of each field.
fn members(fields: &Fields) -> Result<Vec<TokenStream>> {
    let member = |field: &syn::Field| {
        let (ty, former) = (&field.ty, options(&field.attrs, false)?.former_names);
        if field.ident.is_none() && !former.is_empty() {
            return Err(Error::new_spanned(field, "a value without a name goes by its position"));
        }
        let name = field.ident.as_ref().map_or(String::new(), |it| it.unraw().to_string());
        Ok(quote!(schema.member::<#ty>(#name, &[#(#former),*])))
    };
    fields.iter().map(member).collect()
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
    let declarations = members(fields)?;
    let (members, types): (Vec<_>, Vec<_>) = fields.iter().map(|field| (&field.ident, &field.ty)).unzip();
    let positions = 0..fields.len();
    let Options { former_names, has_default, has_offsets, struct_name } = options(&input.attrs, true)?;
    let struct_name = struct_name.map_or(name.clone(), |it| it.value());
    let offsets = has_offsets.then(|| offsets(ident, fields));
    let conversions = conversions(
        ident,
        quote!(schema.record::<Self>()),
        quote!(source.object(slots[0], <Self as __engine::Record>::read_fields)),
        quote!(sink.record(self, ty, slots)),
    );
    let default = if has_default { quote!(Some(<Self as ::core::default::Default>::default)) } else { quote!(None) };
    Ok(quote! {
        #conversions
        #offsets

        impl __engine::Record for #ident {
            const NAME: &'static str = #name;
            const STRUCT_NAME: &'static str = #struct_name;
            const FORMER_NAMES: &'static [&'static str] = &[#(#former_names),*];
            const DEFAULT: ::core::option::Option<fn() -> Self> = ::core::option::Option::#default;
            const SLOTS: usize = 0 #(+ <#types as __engine::Typed>::WIDTH)*;

            fn members(schema: &mut __engine::Schema) -> ::std::vec::Vec<__engine::Member> {
                ::std::vec![#(#declarations),*]
            }

            #[inline]
            fn read_fields(mut slots: &[u64], source: &mut __engine::Source<'_>) -> ::core::result::Result<Self, __engine::Fault> {
                Ok(Self { #(#members: source.take::<#types>(&mut slots)?),* })
            }

            #[inline]
            fn write_fields(
                &self,
                types: impl Fn(usize) -> __engine::TypeId,
                mut slots: &mut [u64],
                sink: &mut __engine::Sink<'_>,
            ) -> ::core::result::Result<(), __engine::Fault> {
                #(sink.put(&self.#members, types(#positions), &mut slots)?;)*
                Ok(())
            }
        }
    })
}

fn choice(input: &DeriveInput, data: &DataEnum) -> Result<TokenStream> {
    let former_names = options(&input.attrs, false)?.former_names;
    let ident = &input.ident;
    let name = input.ident.unraw().to_string();
    let mut declarations = Vec::new();
    let mut readers = Vec::new();
    let mut writers = Vec::new();
    for (tag, variant) in (0u64..).zip(&data.variants) {
        let (declared, former) = (members(&variant.fields)?, options(&variant.attrs, false)?.former_names);
        let members = variant.fields.members();
        let (variant, variant_fields, positions) = (&variant.ident, &variant.fields, 0..variant.fields.len());
        let values: Vec<_> = positions.clone().map(|at| format_ident!("value{at}")).collect();
        let name = variant.unraw().to_string();
        let (taken, types) = (members.clone(), variant_fields.iter().map(|field| &field.ty));
        declarations.push(quote!(__engine::Variant(#name, &[#(#former),*], ::std::vec![#(#declared),*])));
        readers.push(quote!(#tag => Ok(Self::#variant { #(#taken: source.take::<#types>(&mut slots)?),* })));
        writers.push(quote! {
            Self::#variant { #(#members: #values),* } => sink.variant(ty, #tag, slots, |types, mut slots, sink| {
                #(sink.put(#values, types[#positions], &mut slots)?;)*
                Ok(())
            })
        });
    }
    let variants = quote!(|schema| __engine::Definition::Enum(::std::vec![#(#declarations),*]));
    let read = quote! {
        let tag = slots[0] >> 32;
        source.object(slots[0], |mut slots, source| match tag {
            #(#readers,)*
            _ => ::core::unreachable!("scripts have the same variants"),
        })
    };
    let declare = quote!(schema.add::<Self>(#name, &[#(#former_names),*], #variants));
    Ok(conversions(ident, declare, read, quote!(match self { #(#writers,)* })))
}

/// Implements `Data`, given the bodies of its three methods.
fn conversions(ident: &Ident, declare: TokenStream, read: TokenStream, write: TokenStream) -> TokenStream {
    quote! {
        impl __engine::Data for #ident {}

        impl __engine::Typed for #ident {
            fn declare_pattern(schema: &mut __engine::Schema) -> __engine::TypePattern { #declare }
        }

        impl __engine::FromSlots for #ident {
            type Item<'a> = Self;

            #[inline]
            fn read_slots(slots: &[u64], source: &mut __engine::Source<'_>) -> ::core::result::Result<Self, __engine::Fault> { #read }
        }

        impl __engine::IntoSlots for #ident {
            #[inline]
            fn write_slots(
                &self,
                ty: __engine::TypeId,
                slots: &mut [u64],
                sink: &mut __engine::Sink<'_>,
            ) -> ::core::result::Result<(), __engine::Fault> { #write }
        }
    }
}

/// A `FieldOffset` for each field, named as that is in capitals: `_last` gives `LAST`.
fn offsets(ident: &Ident, fields: &Fields) -> TokenStream {
    let constants = fields.iter().zip(fields.members()).enumerate().map(|(index, (field, member))| {
        let name = format_ident!("{}", quote!(#member).to_string().trim_start_matches('_').to_uppercase());
        let (ty, before) = (&field.ty, fields.iter().take(index).map(|field| &field.ty));
        quote! {
            #[doc(hidden)]
            pub const #name: __engine::FieldOffset<#ty> = __engine::FieldOffset {
                index: #index,
                slot: 0 #(+ <#before as __engine::Typed>::WIDTH)*,
                ty: ::core::marker::PhantomData,
            };
        }
    });
    quote!(impl #ident { #(#constants)* })
}
