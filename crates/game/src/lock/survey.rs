//! Taking a game down as a [`Build`]. In doubt a thing counts as one that a save can hold.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use runewheel_content::maps::{Content, TileIdentity};
use runewheel_lang::CLOSURE;
use runewheel_vm::{ComponentId, FunctionId, Type, WaitSite};
use runewheel_world::builtin::{ACTOR, ImageId, MapId, SoundId};
use runewheel_world::{BreedId, GroupId};

use super::build::{ANY_KEY, Build, Component, Map, Site, Tileset, Waits};
use super::lineage::rename_key;
use super::notation::Printer;
use super::outside::{BLANK_MAP, key_of, tile_line};
use super::reach::{Reach, forked_by};
use crate::Cartridge;
use crate::features::tilemap::Tilemap;

struct Survey<'a> {
    cartridge: &'a Cartridge,
    reach: Reach<'a>,
    printer: Printer<'a>,
    build: Build,
    /// The functions in which a script has been found to wait.
    waiting: IndexSet<FunctionId>,
}

impl Build {
    pub(super) fn of(cartridge: &Cartridge) -> Self {
        let manifest = &cartridge.manifest;
        let build = Self {
            id: manifest.id().into(),
            version: manifest.version.clone(),
            mods: manifest.mods.iter().map(|it| (it.name.clone(), it.version.clone())).collect(),
            breed_mods: cartridge.mods_declarations().breeds,
            renamed: cartridge.declarations.renames().map(|(old, new)| (rename_key(old), new.clone())).collect(),
            ..Self::default()
        };
        let (reach, printer) = (Reach::new(cartridge), Printer::new(cartridge.program.types()));
        let mut survey = Survey { cartridge, reach, printer, build, waiting: IndexSet::new() };
        survey.state();
        survey.calls();
        survey.maps();
        survey.declarations();
        for (ty, key) in cartridge.identified_rows() {
            let name = cartridge.program.types().name(ty).to_string();
            if survey.build.structs.contains_key(&name) {
                survey.build.rows.entry(name).or_default().insert(key);
            }
        }
        survey.build
    }
}

impl Survey<'_> {
    /// Surveys the breeds, the variables, and what values can be.
    fn state(&mut self) {
        let (cartridge, module) = (self.cartridge, self.cartridge.program.module());
        let is_test = |name: &str| module.tests.iter().any(|&(_, id)| module.functions[id.index()].name == name);
        let all = (0..module.types.components.len()).map(ComponentId::at);
        for id in Vec::from_iter(all.filter(|&id| id == ACTOR || self.is_passed(".add", id))) {
            self.printer.component(id);
        }
        for breed in cartridge.breeds.iter().filter(|it| !it.is_abstract) {
            let components = breed.components.iter().map(|it| self.printer.component(it.id)).collect();
            self.build.breeds.insert(breed.name.clone(), components);
        }
        for global in module.globals.iter().filter(|it| !it.constant) {
            self.build.variables.insert(global.name.clone(), self.printer.ty(global.ty));
        }
        for (id, ty) in cartridge.program.function_values() {
            let (name, captures) = (&module.functions[id.index()].name, cartridge.program.captures(id));
            if !name.rsplit_once(CLOSURE).is_some_and(|(owner, _)| is_test(owner)) {
                self.build.functions.insert(name.clone(), self.printer.ty(ty));
                self.build
                    .captures
                    .extend(Some((name.clone(), self.printer.list(captures))).filter(|it| !it.1.is_empty()));
            }
        }
        let closures = cartridge.notes.closures.iter().filter(|(owner, _)| !is_test(owner));
        self.build.closures = closures.map(|(owner, list)| (owner.clone(), list.closure_texts())).collect();
        self.build.names = self.reach.names.clone();
        self.build.names.entry(BreedId::KIND.into()).or_default().extend(self.build.breeds.keys().cloned());
        self.build.names.insert(MapId::KIND.into(), self.reach.all_names(MapId::KIND));
        self.build.names.retain(|_, names| !names.is_empty());
        self.build.game.runs = self.run(forked_by(&cartridge.program, self.reach.loose.clone()));
    }

    /// Whether a component can be given to the native `.add` or `.remove`, or to its like in Rust.
    fn is_passed(&self, native: &str, id: ComponentId) -> bool {
        let is_rusts =
            self.cartridge.program.types().components[id.index()].hosted || self.cartridge.rust.is_in_rust(id);
        let has_levels =
            !self.cartridge.assets.maps.items.is_empty() || self.reach.imports.iter().any(|it| it.name == "new_map");
        let is_levels = native == ".add" && id == self.cartridge.id::<Tilemap>() && has_levels;
        id != ACTOR && (self.reach.passes(native, id) || is_levels || (self.reach.has_rust() && is_rusts))
    }

    /// Notes that some functions can be waiting, and gives their names.
    fn run(&mut self, functions: Vec<FunctionId>) -> BTreeSet<String> {
        self.waiting.extend(&functions);
        functions.iter().map(|id| self.cartridge.program.module().functions[id.index()].name.clone()).collect()
    }

    /// Surveys what calls of natives leave in the state and in the player's data.
    fn calls(&mut self) {
        let (cartridge, reach, game) = (self.cartridge, &self.reach, &mut self.build.game);
        if reach.has_rust() {
            (game.music, game.paused) = (reach.all_names(SoundId::KIND), reach.all_names(GroupId::KIND));
        }
        for (_, call) in cartridge.notes.calls.iter().filter(|(function, _)| reach.functions.contains(function)) {
            let (kind, names) = match &*call.native {
                "play_music" | "play_music_with_intro" | "set_music_layer" | "loop_sound" | ".loop_sound" => {
                    (SoundId::KIND, &mut game.music)
                }
                "pause" => (GroupId::KIND, &mut game.paused),
                "remember" | ".remember" => {
                    let key = key_of(cartridge, call).unwrap_or_else(|| ANY_KEY.into());
                    self.build.values.entry(key).or_default().insert(self.printer.ty(call.ty));
                    continue;
                }
                _ => continue,
            };
            let (all, namespace) = (reach.all_names(kind), cartridge.sources.namespace(call.span.file));
            let named = call.literal.as_ref().and_then(|name| namespace.search(name, |full| all.get(full).cloned()));
            names.extend(named.map_or(all, |name| [name].into()));
        }
    }

    /// The map of each image that `new_map` may be given, by the name that the lock has for it.
    fn blank_maps<'c>(&self, cartridge: &'c Cartridge) -> Vec<(String, &'c runewheel_content::maps::Map)> {
        let mut images = BTreeSet::new();
        let calls = cartridge
            .notes
            .calls
            .iter()
            .filter(|(function, call)| call.native == "new_map" && self.reach.functions.contains(function));
        for (_, call) in calls {
            let find =
                |name: &String| cartridge.sources.namespace(call.span.file).find(name, &cartridge.assets.images.names);
            let any = self.reach.names.get(ImageId::KIND).into_iter().flatten().filter(|_| call.literal.is_none());
            images.extend(call.literal.iter().chain(any).filter_map(find));
        }
        let named = |at| {
            Some((
                format!("{BLANK_MAP}{}", cartridge.assets.images.names[at]),
                cartridge.assets.blank_map(ImageId(at as u32))?,
            ))
        };
        images.into_iter().filter_map(named).collect()
    }

    fn maps(&mut self) {
        let maps = &self.cartridge.assets.maps;
        let changes_cells = self.reach.has_rust() || self.reach.imports.iter().any(|it| it.name == ".set_tile");
        let files = maps.names.iter().cloned().zip(&maps.items);
        for (name, map) in files.chain(self.blank_maps(self.cartridge)).filter(|_| changes_cells) {
            let layers = map.layers.iter().filter(|it| matches!(it.content, Content::Tiles(_)));
            let mut listed = Map { layers: layers.map(|it| it.path.clone()).collect(), tilesets: BTreeSet::new() };
            for tiles in map.identities(self.cartridge.atlas()).chunk_by(|a, b| a.tileset == b.tileset) {
                let TileIdentity { tileset: own, .. } = &tiles[0];
                let tileset = Tileset { name: own.clone(), tiles: tiles.iter().map(tile_line).collect() };
                let is_taken = self.build.tilesets.get(own).is_some_and(|other| *other != tileset);
                let key = if is_taken { format!("{own} of {name}") } else { own.clone() };
                listed.tilesets.insert(key.clone());
                self.build.tilesets.insert(key, tileset);
            }
            self.build.maps.insert(name, listed);
        }
    }

    /// Surveys all the types that have been named and the functions that can be waiting, and all that those lead to.
    fn declarations(&mut self) {
        let (types, mut next_type, mut next_function) = (self.cartridge.program.types(), 0, 0);
        loop {
            while let Some(&function) = self.waiting.get_index(next_function) {
                self.waits(function);
                next_function += 1;
            }
            match self.printer.named.get_index(next_type) {
                Some(&Type::Component(id)) => self.component(id),
                Some(Type::Struct(id)) => {
                    let record = &types.structs[id.index()];
                    let fields = record.fields.iter().map(|it| self.printer.list([(&*it.name, it.ty)])).collect();
                    self.build.structs.insert(record.name.clone(), fields);
                }
                Some(Type::Enum(id)) => {
                    let declaration = &types.enums[id.index()];
                    let variants = declaration.variants.iter().enumerate().map(|(tag, (name, payload))| {
                        let values = types.members(*payload).unwrap_or_default().iter().enumerate();
                        let values = self.printer.list(values.map(|(at, &ty)| (declaration.label(tag, at), ty)));
                        if values.is_empty() { name.clone() } else { format!("{name}({values})") }
                    });
                    self.build.enums.insert(declaration.name.clone(), variants.collect());
                }
                _ => return,
            }
            next_type += 1;
        }
    }

    fn component(&mut self, id: ComponentId) {
        let (cartridge, program, types) = (self.cartridge, &self.cartridge.program, self.cartridge.program.types());
        let record = &types.components[id.index()];
        let is_all_own = id == cartridge.id::<Tilemap>()
            || (self.reach.has_rust() && (record.hosted || cartridge.rust.is_in_rust(id)));
        let own = record.fields.iter().enumerate().filter(|&(at, field)| {
            self.reach.assigned.contains(&(id, at))
                || (!field.constant && (is_all_own || !types.is_immutable(field.ty)))
        });
        let fields = own.map(|(_, field)| self.printer.list([(&*field.name, field.ty)])).collect();
        let behaviours = program.module().behaviours.iter().filter(|it| it.component == id);
        let handlers = behaviours.flat_map(|it| &it.handlers).map(|&(_, handler)| handler);
        let mut runs = forked_by(program, handlers.clone());
        runs.extend(handlers.filter(|&handler| program.can_wait(handler)));
        let needs = cartridge.handlers[id.index()].needs.iter().filter(|&&it| it != id && it != ACTOR);
        let author = cartridge.notes.declaration(id).and_then(|span| cartridge.sources.namespace(span.file).owner());
        let component = Component {
            engine: record.hosted,
            author: author.map(String::from),
            fields,
            runs: self.run(runs),
            added_beside: self.is_passed(".add", id).then(|| needs.map(|&it| self.printer.component(it)).collect()),
            removed: self.is_passed(".remove", id),
        };
        self.build.components.insert(self.printer.component(id), component);
    }

    fn waits(&mut self, function: FunctionId) {
        let (program, wait_map) = (&self.cartridge.program, self.cartridge.wait_map(function));
        let site = |(WaitSite { locals, callees }, &statement): (WaitSite<'_>, _)| Site {
            statement,
            locals: self.printer.list(locals),
            calls: callees.map(|callees| self.run(callees.into_iter().filter(|&it| program.can_wait(it)).collect())),
        };
        let sites = program.wait_sites(function).zip(wait_map.site_statements()).map(site).collect();
        let declared = &program.module().functions[function.index()];
        let waits =
            Waits { parameters: declared.params.len() as u32, statements: wait_map.statements().collect(), sites };
        self.build.waits.insert(declared.name.clone(), waits);
    }
}
