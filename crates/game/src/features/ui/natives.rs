//! The natives that `widgets.spell` is written with. A widget that holds others is opened by one and closed by another,
//! as its body is a closure that the script calls in between.

use glam::DVec2;
use runewheel_draw::Align;
use runewheel_ui::{Content, Kind, Options, UiAnchor};
use runewheel_vm::{Color, Fault};

use super::builder::{Depth, Widget, shown};
use super::controls::SlotEvent;
use crate::bind::{Context, Id, Image, Registry, UiStyle};
use crate::features::players::Player;

/// A widget's width, height, share of spare room and gap; its style, colour and alignment; its tooltip; and whether it is enabled.
type Given =
    ((Option<f64>, Option<f64>, f64, Option<f64>), (Option<Id<UiStyle>>, Option<Color>, Option<Align>), String, bool);
/// What a widget is closed by: the tick in which it was opened, the depth before that, and its id.
type Token = (i64, i64, i64, i64);

fn widget<'a, 'b>(cx: &'a mut Context<'b>, given: Given) -> Widget<'a, 'b> {
    let ((width, height, grow, gap), (style, color, align), tooltip, is_enabled) = given;
    let (style, tooltip, is_disabled) = (style.map(|it| it.0), shown(&tooltip), !is_enabled);
    Widget {
        options: Options { width, height, grow, gap, style, color, align, tooltip, is_disabled, ..Options::default() },
        ..cx.ui()
    }
}

fn token(cx: &Context<'_>, opened: Option<(Depth, u64)>) -> Token {
    let ([panels, widgets], id) = opened.unwrap_or_default();
    (cx.world().tick() as i64, panels as i64, widgets as i64, id as i64)
}

fn opened((cx, depth): (&mut Context<'_>, Option<Depth>)) -> Token {
    token(cx, depth.map(|it| (it, 0)))
}

/// Closes a widget, and gives its id.
fn close(cx: &mut Context<'_>, (tick, panels, widgets, id): Token) -> Result<u64, Fault> {
    if tick != cx.world().tick() as i64 {
        return Err(Fault::new("the body of a widget cannot wait; `fork` what has to"));
    }
    cx.close_widgets([panels as usize, widgets as usize]);
    Ok(id as u64)
}

fn index(number: i64) -> usize {
    number.clamp(0, i32::MAX.into()) as usize
}

#[rustfmt::skip]
pub(super) fn register(registry: &mut Registry) {
    registry.native("__ui_panel(given, name, place, flags, player)", "",
        |cx: &mut Context, given, name: String, (anchor, offset): (UiAnchor, DVec2), (is_modal, takes_keys, has_back), player: Option<Player>| {
            let mut panel = widget(cx, given).anchor(anchor, offset).modal(is_modal).focus(takes_keys).back(has_back);
            panel.placement.owner = player.map(|it| it.0);
            let (cx, opened) = panel.open_panel(&name);
            token(cx, opened)
        });
    registry.native("__ui_close_panel(token)", "", |cx: &mut Context, token| close(cx, token).map(|id| cx.goes_back(id)));
    registry.native("__ui_close(token)", "", |cx: &mut Context, token| close(cx, token).map(drop));
    registry.native("__ui_row(given)", "", |cx: &mut Context, given| opened(widget(cx, given).open(Kind::Row, Content::Row)));
    registry.native("__ui_column(given)", "", |cx: &mut Context, given| opened(widget(cx, given).open(Kind::Column, Content::Column)));
    registry.native("__ui_grid(given, columns)", "",
        |cx: &mut Context, given, columns| opened(widget(cx, given).open(Kind::Grid, Content::Grid(index(columns).clamp(1, 1 << 16)))));
    registry.native("__ui_scroll(given, follows)", "",
        |cx: &mut Context, given, follows| opened(widget(cx, given).open(Kind::Scroll, Content::Scroll { follows, skipped: [0.0; 2] })));
    registry.native("__ui_list(given, count, row_height, follows)", "", |cx: &mut Context, given, count, row_height, follows| {
        let (cx, list) = widget(cx, given).open_list(index(count), row_height, follows);
        let (depth, rows, height) = list.unwrap_or_default();
        (token(cx, Some((depth, 0))), rows.start as i64, rows.end as i64, height)
    });
    registry.native("__ui_list_row(height)", "", |cx: &mut Context, height| { let depth = cx.open_list_row(height); opened((cx, depth)) });
    registry.native("__ui_label(given, text)", "", |cx: &mut Context, given, text: String| widget(cx, given).label(&text));
    registry.native("__ui_image(given, image, frame)", "", |cx: &mut Context, given, image: Id<Image>, frame| widget(cx, given).image(image, frame));
    registry.native("__ui_bar(given, share)", "", |cx: &mut Context, given, share| widget(cx, given).bar(share));
    registry.native("__ui_space(given)", "", |cx: &mut Context, given| widget(cx, given).space());
    registry.native("__ui_button(given, text)", "", |cx: &mut Context, given, text: String| widget(cx, given).button(&text));
    registry.native("__ui_toggle(given, label, is_on)", "", |cx: &mut Context, given, label: String, is_on| widget(cx, given).toggle(&label, is_on));
    registry.native("__ui_slider(given, label, value, start, end, step)", "",
        |cx: &mut Context, given, label: String, value, start, end, step| widget(cx, given).slider(&label, value, start..=end, step));
    registry.native("__ui_choice(given, label, options, chosen)", "",
        |cx: &mut Context, given, label: String, options: Vec<String>, chosen| widget(cx, given).choice(&label, &options, index(chosen)) as i64);
    registry.native("__ui_tabs(given, names, selected)", "",
        |cx: &mut Context, given, names: Vec<String>, selected| widget(cx, given).tabs(&names, index(selected)) as i64);
    registry.native("__ui_text_field(given, text, hint, max_letters)", "", |cx: &mut Context, given, mut text: String, hint: String, most| {
        let is_entered = widget(cx, given).text_field(&mut text, &hint, index(most));
        (text, is_entered)
    });
    registry.native("__ui_slot(given, cargo, takes_drops, has_action)", "", |cx: &mut Context, given, cargo: Option<(String, i64)>, takes_drops, has_action| {
        let (cx, opened) = widget(cx, given).open_slot(cargo.as_ref().map(|(kind, index)| (&**kind, *index)), takes_drops, has_action);
        token(cx, opened)
    });
    registry.native("__ui_close_slot(token)", "", |cx: &mut Context, token| close(cx, token).map(|id| match cx.slot_event(id) {
        Some(SlotEvent::Dropped(kind, index)) => (false, Some((kind, index))),
        event => (event.is_some(), None),
    }));
}
