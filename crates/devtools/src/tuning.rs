//! Changing a value of a running game, and writing one back to the file that gives it its first.

use runewheel_game::{Cartridge, Inspection};
use runewheel_lang::Snippet;
use runewheel_session::Session;
use runewheel_vm::{Global, PRIVATE, Probes, TypeId, Value, plain_name};
use runewheel_world::builtin::ACTOR;

use crate::console::{first_error, run_snippet};
use crate::variables::Place;

/// Changes the text of the file at a path, and keeps its encoding and its line ends.
pub type EditFile = fn(&str, &dyn Fn(&str) -> Result<String, String>) -> Result<(), String>;

fn global<'c>(cartridge: &'c Cartridge, name: &str) -> Result<&'c Global, String> {
    cartridge
        .program
        .module()
        .globals
        .iter()
        .find(|it| it.name == name)
        .ok_or_else(|| format!("there is no `{name}` any more"))
}

/// Sets the value at a place to that of an expression.
pub(crate) fn set(session: &mut Session, place: &Place, expression: &str) -> Result<(), String> {
    let (cartridge, path) = (session.cartridge().clone(), Place { owner: None, ..place.clone() });
    let Some((actor, component)) = &place.owner else {
        let file = cartridge.program.span(global(&cartridge, &place.name)?.init).file;
        let name = plain_name(&place.name).split(PRIVATE).next().unwrap_or_default().into();
        return run_snippet(session, &format!("{} = {expression}", Place { name, ..path }), Some(file), None).map(drop);
    };
    let owner = if *component == cartridge.program.types().components[ACTOR.index()].name { "actor" } else { "self" };
    run_snippet(session, &format!("{owner}.{path} = {expression}"), None, Some((*actor, component))).map(drop)
}

/// The value of an expression of some type, and its text.
fn value_of(session: &mut Session, ty: TypeId, expression: &str) -> Result<(Value, String), String> {
    let (mut game, cartridge) = (session.game.twin(), session.game.cartridge().clone());
    let text = format!("let value: {} = {expression}\nvalue", cartridge.program.types().name(ty));
    game.run_on(Some(
        cartridge.instrument(Probes::None, &[Snippet { text, file: None, locals: Vec::new() }]).map_err(first_error)?,
    ));
    let mut game = game.inspect();
    let slots = game.evaluate(cartridge.snippet_function(0), &[]).map_err(|fault| fault.to_string())?;
    read(&game, ty, &slots)
}

fn read(game: &Inspection<'_>, ty: TypeId, slots: &[u64]) -> Result<(Value, String), String> {
    let value = game.heap().read(game.program(), ty, slots).map_err(|fault| fault.to_string())?;
    let text = game.glimpse(ty, slots);
    Ok((value, if ty == TypeId::COLOR { format!("color({text:?})") } else { text }))
}

/// Writes the value of a field into its actor's breed, or that of a global into its script. With an `expression`, the
/// value of that is written, as it must be for a constant. Gives the file's name.
pub(crate) fn write_back(
    session: &mut Session,
    place: &Place,
    expression: Option<&str>,
    edit: EditFile,
) -> Result<String, String> {
    let cartridge = session.game.cartridge().clone();
    let game = session.game.inspect();
    let (ty, slots) = place.read(&game).ok_or("the value is gone")?;
    let (value, text) = match expression {
        Some(expression) => value_of(session, ty, expression)?,
        None => read(&game, ty, slots)?,
    };
    let Some((actor, component)) = &place.owner else {
        // Some values have no text that is Spell. What was typed will do, unless the constant would come to name itself.
        let typed =
            expression.filter(|it| !it.contains(plain_name(&place.name).split(PRIVATE).next().unwrap_or_default()));
        let text = Some(&*text).filter(|it| value_of(session, ty, it).is_ok_and(|again| again.0 == value)).or(typed);
        let text = text.ok_or_else(|| format!("this value of `{place}` cannot be written as Spell"))?;
        return write_global(&cartridge, &place.name, text, edit);
    };
    let world = session.game.world();
    let breed = &cartridge.breeds[world[world.row(*actor).ok_or("the actor is gone")?].breed.index()];
    let file = cartridge.sources.name(breed.span.file);
    edit(file, &|text| breed.tuned(text, [component, &place.name], (&cartridge.program, ty, &value)))
        .map(|()| file.into())
}

fn write_global(cartridge: &Cartridge, name: &str, expression: &str, edit: EditFile) -> Result<String, String> {
    // A function's last instruction returns its value, and so has the place of all of that.
    let code = &cartridge.program.module().functions[global(cartridge, name)?.init.index()].code;
    let (span, sources) = (code[code.len() - 1].1, &cartridge.sources);
    let (file, known, bytes) = (sources.name(span.file), sources.text(span.file), sources.bytes(span));
    let next_line = known[bytes.end..].lines().skip(1).find(|line| !line.trim().is_empty());
    let rest = known[bytes.end..].lines().next().unwrap_or_default().trim();
    let is_whole = known[..bytes.start].trim_end().ends_with('=')
        && (rest.is_empty() || rest.starts_with("//") || rest.starts_with(';'))
        && !next_line.is_some_and(|line| line.starts_with([' ', '\t', ']', ')', '}', '.']));
    let rewrite = |text: &str| match (text == known, is_whole) {
        (false, _) => Err("the file has been edited since it was loaded".into()),
        (_, false) => Err(format!("the value of `{name}` is not on one line; change it at {}", sources.place(span))),
        _ => Ok([&text[..bytes.start], expression, &text[bytes.end..]].concat()),
    };
    edit(file, &rewrite).map(|()| file.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{BREEDS, SCRIPT, edit_file, file, pond};

    fn global(name: &str) -> Place {
        Place { owner: None, name: name.into(), path: Vec::new() }
    }

    #[test]
    fn a_tuned_field_goes_into_its_breed_and_the_layout_stays() {
        let session = &mut pond().session;
        let world = session.game.world();
        let place = Place { owner: Some((world[world.rows().next().unwrap()].id, "Hop".into())), ..global("height") };
        set(session, &place, "PULL * 7").unwrap();
        assert_eq!(file("breeds/a.toml"), BREEDS);
        assert_eq!(write_back(session, &place, None, edit_file).unwrap(), "breeds/a.toml");
        assert_eq!(file("breeds/a.toml"), BREEDS.replace("2.0", "3.5"));
        assert!(set(session, &place, "\"high\"").unwrap_err().contains("expected float"));
    }

    #[test]
    fn a_global_goes_into_its_script_and_keeps_its_type() {
        let session = &mut pond().session;
        set(session, &global("score"), "40 + 2").unwrap();
        write_back(session, &global("score"), None, edit_file).unwrap();
        assert_eq!(file("scripts/a.spell"), SCRIPT.replace("score = 0", "score = 42"));
        assert!(write_back(session, &global("PULL"), Some("2"), edit_file).unwrap_err().contains("has been edited"));

        write_back(&mut pond().session, &global("PULL"), Some("2"), edit_file).unwrap();
        assert_eq!(file("scripts/a.spell"), SCRIPT.replace("0.5", "2.0"));
        write_back(&mut pond().session, &global("PULL"), Some("PULL * 3"), edit_file).unwrap();
        assert_eq!(file("scripts/a.spell"), SCRIPT.replace("0.5", "1.5"));
        write_back(&mut pond().session, &global("SKIN"), Some("\"#f00\""), edit_file).unwrap();
        assert_eq!(file("scripts/a.spell"), SCRIPT.replace("rgb(0, 9, 0)", "color(\"#ff0000\")"));
    }
}
