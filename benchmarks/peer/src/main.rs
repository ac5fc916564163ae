//! Runs one workload in the Lua that was linked, and prints its checksum and its seconds.
//!
//! In place of a workload, `bytes` prints the size of a waiting `march` coroutine.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use mlua::{Function, Lua, RegistryKey, Result, Thread};
use workloads::{ACTORS, MARCH_TICKS, Monsters, SPELL_TICKS, Wizards, source, timed};

/// The extension of a version that is written for this Lua alone. Without one, it runs the `.lua` file.
const DIALECT: &str = if cfg!(feature = "luau") {
    "luau"
} else if cfg!(feature = "luajit") {
    "jit.lua"
} else {
    "lua"
};

fn main() -> Result<()> {
    let name = std::env::args().nth(1).expect("the name of a workload");
    let lua = Lua::new();
    let (checksum, time) = match &*name {
        "bytes" => return bytes(&lua).map(|bytes| println!("{bytes}")),
        "spell" => spell(&lua)?,
        "march" => march(&lua)?,
        _ => {
            let main = load(&lua, &name)?;
            let (checksum, time) = timed(|| main.call(()));
            (checksum?, time)
        }
    };
    println!("{checksum} {}", time.as_secs_f64());
    Ok(())
}

/// The function that a workload's file returns. The natives must be there already.
fn load(lua: &Lua, name: &str) -> Result<Function> {
    // Luau inlines and unrolls only at level 2, and calls its built-in functions directly only in a sandbox.
    #[cfg(feature = "luau")]
    {
        lua.set_compiler(mlua::chunk::Compiler::new().set_optimization_level(2));
        lua.sandbox(true)?;
    }
    lua.load(source(name, DIALECT).or_else(|_| source(name, "lua"))?).set_name(name).eval()
}

fn spell(lua: &Lua) -> Result<(i64, Duration)> {
    let wizards = Rc::new(RefCell::new(Wizards::default()));
    let [a, b, c, d] = std::array::from_fn(|_| Rc::clone(&wizards));
    let globals = lua.globals();
    globals.set("get_health", lua.create_function(move |_, w: usize| Ok(a.borrow().health[w]))?)?;
    globals.set("get_agility", lua.create_function(move |_, w: usize| Ok(b.borrow().agility[w]))?)?;
    globals.set("get_wisdom", lua.create_function(move |_, w: usize| Ok(c.borrow().wisdom[w]))?)?;
    let set_health = move |_: &Lua, (w, health): (usize, i64)| {
        d.borrow_mut().health[w] = health;
        Ok(())
    };
    globals.set("set_health", lua.create_function(set_health)?)?;

    let spell = load(lua, "spell")?;
    let (result, time) = timed(|| (0..SPELL_TICKS).try_for_each(|_| (0..ACTORS).try_for_each(|w| spell.call(w))));
    result.map(|()| (wizards.borrow().checksum(), time))
}

/// The monsters, and the function that each of them runs.
fn monsters(lua: &Lua) -> Result<(Rc<RefCell<Monsters>>, Function)> {
    let monsters = Rc::new(RefCell::new(Monsters::default()));
    let [a, b] = std::array::from_fn(|_| Rc::clone(&monsters));
    let add_x = move |_: &Lua, (m, step): (usize, i64)| {
        a.borrow_mut().x[m] += step;
        Ok(())
    };
    let add_y = move |_: &Lua, (m, step): (usize, i64)| {
        b.borrow_mut().y[m] += step;
        Ok(())
    };
    lua.globals().set("add_x", lua.create_function(add_x)?)?;
    lua.globals().set("add_y", lua.create_function(add_y)?)?;
    Ok((monsters, load(lua, "march")?))
}

/// A coroutine as the host holds it. LuaJIT has room for only 8,000 direct handles, so there it is a registry key.
enum Coroutine {
    Direct(Thread),
    Registered(RegistryKey),
}

impl Coroutine {
    fn each(lua: &Lua, body: &Function) -> Result<Vec<Self>> {
        let hold = |thread| match cfg!(feature = "luajit") {
            true => lua.create_registry_value(thread).map(Self::Registered),
            false => Ok(Self::Direct(thread)),
        };
        (0..ACTORS).map(|_| hold(lua.create_thread(body.clone())?)).collect()
    }

    fn resume(&self, lua: &Lua, arguments: impl mlua::IntoLuaMulti) -> Result<()> {
        match self {
            Self::Direct(thread) => thread.resume(arguments),
            Self::Registered(key) => lua.registry_value::<Thread>(key)?.resume(arguments),
        }
    }
}

fn start(lua: &Lua, coroutines: &[Coroutine]) -> Result<()> {
    (0..ACTORS).zip(coroutines).try_for_each(|(m, coroutine)| coroutine.resume(lua, m))
}

fn march(lua: &Lua) -> Result<(i64, Duration)> {
    let (monsters, body) = monsters(lua)?;
    let coroutines = Coroutine::each(lua, &body)?;
    let (result, time) = timed(|| {
        start(lua, &coroutines)?;
        (1..MARCH_TICKS).try_for_each(|_| coroutines.iter().try_for_each(|coroutine| coroutine.resume(lua, ())))
    });
    result.map(|()| (monsters.borrow().checksum(), time))
}

fn bytes(lua: &Lua) -> Result<usize> {
    let used = || lua.gc_collect().and_then(|()| lua.gc_collect()).map(|()| lua.used_memory());
    let (_monsters, body) = monsters(lua)?;
    let before = used()?;
    let coroutines = Coroutine::each(lua, &body)?;
    start(lua, &coroutines)?;
    Ok((used()? - before) / coroutines.len())
}
