//! The parameters of the call that the cursor is in.

use serde_json::{Value, json};

use super::cursor::{open_at, word_at};
use super::{Answer, Question};

pub(super) fn help(question: &mut Question<'_>) -> Answer {
    let (text, open) = (&*question.text, question.open().filter(|_| question.is_of_script()).unwrap_or_default());
    let Some(call) = open.iter().rfind(|it| it.symbol == '(' && !word_at(text, it.at).is_empty()) else {
        return Ok(Value::Null);
    };
    let analysis = question.analysis_at_cursor(&open);
    let Some((_, callee)) = analysis.at(&question.path, call.at) else { return Ok(Value::Null) };
    let argument = &text[call.items[call.items.len() - 1]..question.offset];
    let label = argument.split_once(':').map(|(name, _)| format!("{}:", name.trim()));
    let signatures = Vec::from_iter(analysis.describe(callee).into_iter().map(|(head, doc)| {
        let params = parameters(&head);
        let named = label.as_ref().and_then(|label| params.iter().position(|it| it.starts_with(label)));
        let is_variadic = params.last() == Some(&"…");
        let active =
            named.unwrap_or(if is_variadic { call.items.len().min(params.len()) - 1 } else { call.items.len() - 1 });
        let listed = Vec::from_iter(params.iter().map(|it| json!({ "label": it })));
        (
            active < params.len() && (named.is_some() || label.is_none()),
            json!({ "label": head, "documentation": doc, "parameters": listed, "activeParameter": active }),
        )
    }));
    let active = signatures.iter().position(|it| it.0).unwrap_or(0);
    let parameter = signatures.get(active).map(|it| it.1["activeParameter"].clone());
    Ok(
        json!({ "signatures": Vec::from_iter(signatures.into_iter().map(|it| it.1)), "activeSignature": active, "activeParameter": parameter }),
    )
}

/// The text of each parameter in a function's head. Those are in the first brackets that follow a name.
fn parameters(head: &str) -> Vec<&str> {
    let follows_name =
        |&(at, _): &(usize, &str)| head[..at].ends_with(|it: char| it.is_alphanumeric() || "_>".contains(it));
    let Some((start, _)) = head.match_indices('(').find(follows_name) else { return Vec::new() };
    let list = &head[start..];
    let open_before = |end: usize| open_at(list, end, "//").unwrap_or_default();
    let end = list.match_indices(')').map(|it| it.0).find(|&at| open_before(at).len() == 1).unwrap_or(list.len());
    let starts = open_before(end).first().map(|it| it.items.clone()).unwrap_or_default();
    let ends = starts.iter().skip(1).map(|start| start - 1).chain([end]);
    starts.iter().zip(ends).map(|(&start, end)| list[start..end].trim()).filter(|it| !it.is_empty()).collect()
}
