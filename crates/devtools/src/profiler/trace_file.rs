//! A profile in Chrome's Trace Event Format, which Perfetto, speedscope and the browsers' own tools open.
//!
//! The ticks lie end to end. Within one, all calls of a function from one caller are one event.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::json;

use super::{Cost, Period, Profiler};

impl Profiler {
    /// The file of all that has been timed.
    pub fn to_trace_file(&self, title: &str) -> String {
        let (nodes, mut now) = (&self.tree.borrow().nodes, Duration::ZERO);
        let mut events = vec![
            json!({ "ph": "M", "pid": 1, "tid": 1, "name": "process_name", "args": { "name": title } }).to_string(),
        ];
        let mut add = |name: &str, category: &str, start: Duration, Cost { time, calls }, tick: u64| {
            let [start, time] = [start, time].map(|it| it.as_nanos() as f64 / 1000.0);
            let args = json!({ "calls": calls, "tick": tick });
            events.push(json!({ "ph": "X", "pid": 1, "tid": 1, "name": name, "cat": category, "ts": start, "dur": time, "args": args }).to_string());
        };
        for Period { ticks: [first, last], costs } in &self.periods {
            // Each node's cost with its children's. `None` is the tick as a whole.
            let mut totals =
                BTreeMap::<Option<usize>, Cost>::from([(None, Cost { time: Duration::ZERO, calls: last + 1 - first })]);
            for &(node, cost) in costs {
                totals.entry(Some(node)).or_default().calls = cost.calls;
                let chain = std::iter::successors(Some(Some(node)), |it| it.map(|node| nodes[node].parent));
                chain.for_each(|node| totals.entry(node).or_default().time += cost.time);
            }
            // Where each node's next child starts.
            let mut free = BTreeMap::from([(None, now)]);
            for (&node, &cost) in &totals {
                let Some(at) = node else {
                    add("tick", "tick", now, cost, *first);
                    continue;
                };
                let next = free.get_mut(&nodes[at].parent).expect("a parent comes before its children");
                let start = std::mem::replace(next, *next + cost.time);
                free.insert(node, start);
                add(&nodes[at].name, if nodes[at].parent.is_some() { "script" } else { "engine" }, start, cost, *first);
            }
            // A gap keeps rounding from making one tick overlap the next.
            now += totals[&None].time + Duration::from_micros(1);
        }
        format!("{{\"traceEvents\":[\n{}\n]}}\n", events.join(",\n"))
    }
}
