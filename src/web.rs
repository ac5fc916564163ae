//! Playing a packed game in a browser. The page's address stands in for the command line.

mod store;

use std::collections::BTreeMap;
use std::fmt::Display;

use std::process::ExitCode;
use std::rc::Rc;
use std::sync::mpsc::channel;

use runewheel_content::{Blob, Pack, TouchLayout};
use runewheel_game::{Cartridge, Registry, Save};
use runewheel_platform::browser::{self, Controls};
use runewheel_platform::{Error, Message, Playable, Renderer, play_in_page};
use runewheel_session::{
    Guest, InputFile, InteractiveSession, NotStarted, OnlinePlay, Recording, Session, SessionOptions, Start,
};

use self::store::open_store;

use crate::app::{App, AppHooks, last_line};
use crate::network::SystemNetwork;

/// The `main` of the engine, which plays a packed game that has no Rust.
pub fn engine() -> ExitCode {
    play(Registry::default())
}

/// Starts the packed game, and returns at once. The game goes on for as long as the page does.
pub(crate) fn play(registry: Registry) -> ExitCode {
    browser::launch(run(registry.into()));
    ExitCode::SUCCESS
}

fn error(cause: impl Display) -> String {
    format!("error: {cause}")
}

/// What the page's address asks for.
struct Options {
    seed: Option<u64>,
    ticks: Option<u64>,
    load: Option<String>,
    replay: Option<String>,
    restore: Option<String>,
    language: Option<String>,
    /// The invitation link of the match to join.
    join: Option<String>,
    guest: Guest,
    is_headless: bool,
    renderer: Renderer,
    flags: BTreeMap<String, String>,
}

impl Options {
    /// Reads the page's address. A game's own flag takes its name from the engine's, as on the command line.
    fn read(registry: &Registry) -> Result<Self, String> {
        let refuse = |name: &str, cause: &dyn Display| error(format_args!("`{name}` in the address is wrong: {cause}"));
        let is_taken = |name: &str| registry.flags.iter().any(|flag| flag.name == name);
        let engines = |name: &str| if is_taken(name) { format!("engine-{name}") } else { name.into() };
        let option = |name: &str| browser::option(&engines(name));
        let number = |name| option(name).map(|it| it.parse().map_err(|cause| refuse(name, &cause))).transpose();
        let mut flags = BTreeMap::new();
        for (flag, given) in registry.flags.iter().filter_map(|flag| Some((flag, browser::option(&flag.name)?))) {
            let value = (flag.parse)(if flag.value_name.is_some() { &given } else { "true" });
            flags.insert(flag.name.clone(), value.map_err(|cause| refuse(&flag.name, &cause))?);
        }
        let renderer = match option("renderer").as_deref() {
            None | Some("auto") => Renderer::Auto,
            Some("gpu") => Renderer::Gpu,
            Some("cpu") => Renderer::Cpu,
            Some(_) => return Err(refuse("renderer", &"choose from `auto`, `gpu` and `cpu`")),
        };
        let load = option("load");
        let replay = option("replay");
        // Reloading the page must not put back yet another copy.
        let restore = option("restore").inspect(|_| browser::forget_option(&engines("restore")));
        let is_headless = option("headless").is_some();
        let join = option("join").or_else(browser::invitation);
        let guest = Guest {
            name: option("name").unwrap_or_default(),
            is_spectator: option("spectate").is_some(),
            token: Some(runewheel_platform::net::page_token()),
        };
        Ok(Self {
            seed: number("seed")?,
            ticks: number("ticks")?,
            load,
            replay,
            restore,
            language: option("language"),
            join,
            guest,
            is_headless,
            renderer,
            flags,
        })
    }

    async fn start(&self) -> Result<Start, String> {
        let start = match (&self.replay, &self.load) {
            (Some(path), _) => browser::fetch(path).await.and_then(|it| Recording::from_bytes(&it)).map(Start::Replay),
            (_, Some(path)) => {
                browser::fetch(path).await.and_then(|it| Save::from_bytes(&it)).map(|it| Start::Save(it.into()))
            }
            _ => Ok(Start::Seed(
                self.seed
                    .unwrap_or_else(|| if self.is_headless { 0 } else { runewheel_platform::net::secret() as u64 }),
            )),
        };
        start.map_err(|cause| self.refusal(&cause))
    }

    fn refusal(&self, cause: &str) -> String {
        error(format_args!(
            "cannot open `{}`: {cause}",
            self.replay.as_ref().or(self.load.as_ref()).map_or("", |it| it)
        ))
    }
}

async fn run(registry: Rc<Registry>) -> Result<(), String> {
    let options = Options::read(&registry)?;
    let pack = Pack::open(&Blob::new(browser::take_pack())).map_err(error)?;
    if options.is_headless && options.ticks.is_none() && options.replay.is_none() && options.join.is_none() {
        return Err(error("`headless` in the address needs `ticks` or `replay`, or the page would never answer"));
    }
    let mods: Vec<_> = pack.mods.into_iter().map(|files| Ok(Box::new(files) as _)).collect();
    let cartridge = Cartridge::load_with(&pack.game, &mods, &registry).map_err(|errors| errors.to_string())?;
    drop((pack.game, mods));

    let start = options.start().await?;
    let is_live = !options.is_headless && options.replay.is_none();
    let store = if is_live { Some(open_store(&cartridge.manifest, options.restore.as_deref()).await) } else { None };
    let preferences = (!options.is_headless).then(|| store::preferences(store.as_deref(), &cartridge.manifest));
    let default = cartridge.assets.texts.tags().first().cloned();
    let usual = preferences
        .iter()
        .flat_map(|it| it.language.clone().into_iter().chain(browser::languages()).chain(default.clone()));
    let languages = options.language.clone().into_iter().chain(usual).collect();
    let (sender, reports) = channel();
    let clock = is_live.then(|| Box::new(store::now) as _);
    let session_options = SessionOptions {
        store,
        is_packed: true,
        flags: options.flags.clone(),
        clock,
        preferences,
        languages,
        ..SessionOptions::default()
    };
    let session =
        Session::new(cartridge, start, session_options, move |it| _ = sender.send(it)).map_err(
            |cause| match cause {
                NotStarted::Data(cause) => {
                    error(format_args!("cannot read the player's data in this browser: {cause}"))
                }
                NotStarted::Refused(cause) => options.refusal(&cause),
                NotStarted::Fault(report) => report,
            },
        )?;

    let ticks = options.ticks.unwrap_or(u64::MAX);
    let mut interactive = InteractiveSession::new(session, InputFile::default(), ticks, !options.is_headless);
    interactive.has_tools = false;
    let network = SystemNetwork::new(
        store::now,
        Box::new(|_| Err("a browser cannot listen for players; join a server's room".into())),
    );
    let online = interactive.online.insert(OnlinePlay::new(Rc::new(network), options.guest.clone()));
    options.join.iter().for_each(|link| online.join(link, &interactive.session));
    let mut app = App::new(interactive, reports, !options.is_headless, AddressBar::default());
    if options.is_headless {
        let mut due = browser::time();
        while app.update().is_continue() {
            due += 1.0 / f64::from(app.interactive.session.game.pace());
            while app.interactive.is_online() && browser::time() < due {
                browser::pause().await;
            }
        }
        end(&mut app, Ok(()));
        return Ok(());
    }
    if !is_live {
        browser::never_pause();
    }
    let controls = Controls::new(TouchLayout::of(app.interactive.rebound_manifest()));
    play_in_page(app, controls, options.renderer, end).map_err(error)
}

/// Keeps the page's address that of the match, so that a room which the player has just opened can be passed on.
#[derive(Default)]
struct AddressBar(Option<String>);

impl AppHooks for AddressBar {
    fn on_tick(&mut self, session: &Session) {
        let link = &session.game.local().connection.invitation;
        if self.0 != *link {
            link.iter().for_each(|link| browser::show_invitation(link));
            self.0.clone_from(link);
        }
    }
}

fn end(app: &mut App<AddressBar>, played: Result<(), Error>) {
    let outcome = played.map_err(|cause| cause.to_string()).and(app.finish());
    app.messages().iter().for_each(Message::write);
    let game = &app.interactive.session.game;
    Message::Print(last_line(game)).write();
    let line = if app.interactive.session.has_quit() { String::new() } else { last_line(game) };
    let mut is_written = app.interactive.session.release_store();
    browser::await_storage();
    browser::launch(async move {
        while !is_written() {
            browser::pause().await;
        }
        outcome.map(|()| browser::end(&line)).map_err(error)
    });
}
