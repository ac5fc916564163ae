//! The requests that look at a game that has stopped: its calls, its variables and the values of expressions.

use runewheel_game::RunningGame;
use runewheel_lang::PRELUDE_NAME;
use runewheel_vm::{Scalar, Type};
use runewheel_world::ActorId;
use serde_json::{Value, json};

use super::connection::{Answer, Request};
use super::{Origin, THREAD};
use crate::debugger::{Call, Reason, Stop};
use crate::variables::{Node, Place, Variable};

/// The most variables in one answer. A client asks for those of a longer list in parts.
const MOST_VARIABLES: usize = 1000;

/// What the client has been given numbers for since the game stopped.
#[derive(Default)]
pub(super) struct References {
    /// Each node, with the position in `evaluated` of its game if that is not the stop's.
    nodes: Vec<(Node, Option<usize>)>,
    /// The games that the values of expressions lie in.
    evaluated: Vec<RunningGame>,
}

/// The body of the event `stopped`.
pub(super) fn stopped_event(stop: &Stop) -> Value {
    let (reason, description) = match &stop.reason {
        Reason::Entry => ("entry", Some("At the start".into())),
        Reason::Pause => ("pause", None),
        Reason::Step => ("step", None),
        Reason::Breakpoint(_, fault) => {
            ("breakpoint", fault.as_ref().map(|it| format!("The condition has a fault: {it}")))
        }
        Reason::Data(change) => ("data breakpoint", Some(change.clone())),
        Reason::Fault { error, .. } => ("exception", Some(error.message.clone())),
    };
    let mut body = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
    if let Some(description) = description {
        (body["description"], body["text"]) = (description.clone().into(), description.into());
    }
    if let Reason::Breakpoint(id, _) = stop.reason {
        body["hitBreakpointIds"] = json!([id]);
    }
    body
}

pub(super) fn exception_info(stop: &Stop) -> Answer {
    let Reason::Fault { error, is_caught } = &stop.reason else {
        return Err("the game has not stopped at a fault".into());
    };
    let mode = if *is_caught { "always" } else { "unhandled" };
    let details = json!({ "message": error.message, "stackTrace": error.notes.join("\n") });
    Ok(json!({ "exceptionId": "fault", "description": error.message, "breakMode": mode, "details": details }))
}

/// The running calls, and under them one frame for the engine. A frame's id is one more than its position.
pub(super) fn stack_trace(stop: &Stop, request: &Request, origin: Origin) -> Value {
    let module = stop.game.cartridge().program.module();
    let of_call = |Call { function, span, .. }: &Call| {
        let (name, file) = (&module.functions[function.index()].name, &module.files[span.file.index()]);
        if file == PRELUDE_NAME {
            return json!({ "name": name, "line": 0, "column": 0, "presentationHint": "subtle" });
        }
        let source = json!({ "name": file.rsplit(['/', '\\']).next(), "path": file });
        json!({ "name": name, "source": source, "line": span.line - 1 + origin.line, "column": span.column - 1 + origin.column })
    };
    let engine = stop.phase.map_or("the start".into(), |phase| format!("tick {}: {}", stop.game.tick(), phase.name()));
    let engine = json!({ "name": engine, "line": 0, "column": 0, "presentationHint": "label" });
    let frames =
        stop.calls.iter().map(of_call).chain([engine]).zip(1..).skip(request.number("startFrame").unwrap_or(0));
    let frames =
        frames.take(request.number("levels").filter(|&it| it > 0).unwrap_or(usize::MAX)).map(|(mut frame, id)| {
            frame["id"] = Value::from(id);
            frame
        });
    json!({ "stackFrames": Vec::from_iter(frames), "totalFrames": stop.calls.len() + 1 })
}

fn call_of<'s>(stop: &'s Stop, request: &Request) -> Option<&'s Call> {
    stop.calls.get(request.number("frameId")?.checked_sub(1)?)
}

impl References {
    fn add(&mut self, node: Node, game: Option<usize>) -> usize {
        self.nodes.push((node, game));
        self.nodes.len()
    }

    pub(super) fn scopes(&mut self, stop: &mut Stop, request: &Request) -> Value {
        let locals = call_of(stop, request).map(|call| call.locals.clone()).unwrap_or_default();
        let (resumed, game) = (stop.resumed, stop.game.inspect());
        let this = locals.iter().find(|it| it.0 == "self").map(|it| &it.1);
        let variables = locals.iter().map(|(name, value)| Variable::new(&game, name, value.ty, &value.slots, None));
        let mut scopes = vec![("Locals", Node::Listed(variables.collect()))];
        scopes.extend(this.map(|this| ("Fields", Node::Value(this.clone(), None))));
        let of_actor = this.filter(|this| matches!(game.program().types()[this.ty], Type::Component(_)));
        scopes.extend(of_actor.map(|this| ("Actor", Node::Actor(ActorId::from_slot(this.slots[0])))));
        scopes.extend([
            ("Globals", Node::Globals),
            ("Waiting scripts", Node::Waiting { only: None, resumed }),
            ("All actors", Node::Actors),
        ]);
        let scopes = scopes.into_iter().map(|(name, node)| {
            let len = node.variables(&game).count();
            let mut scope = json!({ "name": name, "variablesReference": self.add(node, None), "expensive": false });
            if len > MOST_VARIABLES {
                scope["indexedVariables"] = len.into();
            }
            scope
        });
        json!({ "scopes": Vec::from_iter(scopes) })
    }

    /// Some of the variables of the node that a request names, and the game that they lie in.
    fn read(
        &mut self,
        stop: &mut Stop,
        request: &Request,
        start: usize,
        count: usize,
    ) -> Result<(Vec<Variable>, Option<usize>), String> {
        let found = request.number("variablesReference").and_then(|it| self.nodes.get(it.checked_sub(1)?));
        let (node, evaluated) = found.ok_or("there are no such variables at this stop")?;
        let game = evaluated.map_or(&mut stop.game, |at| &mut self.evaluated[at]).inspect();
        Ok((node.variables(&game).skip(start).take(count).map(|make| make()).collect(), *evaluated))
    }

    fn describe(&mut self, variable: Variable, game: Option<usize>) -> Value {
        let Variable { name, text, type_name, node, len, .. } = variable;
        let reference = if len > 0 { self.add(node, game) } else { 0 };
        let mut described = json!({ "name": name, "value": text, "type": type_name, "variablesReference": reference });
        if len > MOST_VARIABLES {
            described["indexedVariables"] = len.into();
        }
        described
    }

    pub(super) fn variables(&mut self, stop: &mut Stop, request: &Request) -> Answer {
        let count = request.number("count").filter(|&it| it > 0).unwrap_or(MOST_VARIABLES);
        // Only a node that is said to be indexed is asked for its named variables apart, and it has none.
        let count = if request.argument("filter") == "named" { 0 } else { count };
        let (variables, game) = self.read(stop, request, request.number("start").unwrap_or(0), count)?;
        Ok(json!({ "variables": Vec::from_iter(variables.into_iter().map(|it| self.describe(it, game))) }))
    }

    pub(super) fn evaluate(&mut self, stop: &Stop, request: &Request) -> Answer {
        let text = request.argument("expression").as_str().unwrap_or_default();
        let (mut game, value) = stop.evaluate(text, call_of(stop, request))?;
        let variable = Variable::new(&game.inspect(), text, value.ty, &value.slots, None);
        let at = (variable.len > 0).then(|| {
            self.evaluated.push(game);
            self.evaluated.len() - 1
        });
        let mut described = self.describe(variable, at);
        described["result"] = described["value"].take();
        Ok(described)
    }

    /// The place that a request names: as one of a node's variables, or else as a field of `self` or a global.
    pub(super) fn place(&mut self, stop: &mut Stop, request: &Request) -> Option<Place> {
        let variables = match request.number("variablesReference").filter(|&it| it > 0) {
            Some(_) => self.read(stop, request, 0, usize::MAX).ok()?.0,
            None => {
                let this = call_of(stop, request)
                    .or(stop.calls.first())
                    .and_then(|it| it.locals.iter().find(|it| it.0 == "self"));
                let nodes =
                    Vec::from_iter(this.map(|it| Node::Value(it.1.clone(), None)).into_iter().chain([Node::Globals]));
                let game = stop.game.inspect();
                nodes.iter().flat_map(|node| node.variables(&game)).map(|make| make()).collect()
            }
        };
        variables.iter().find(|it| *request.argument("name") == it.name)?.place().cloned()
    }
}
