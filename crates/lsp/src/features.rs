//! The answers to an editor's questions about a file, one module for each kind.

mod completion;
mod cursor;
pub(crate) mod diagnostics;
mod fixes;
mod hover;
mod navigation;
mod rename;
mod signature;
pub(crate) mod symbols;

use std::path::PathBuf;
use std::rc::Rc;

use runewheel_game::Registry;
use serde_json::{Value, json};

use crate::analysis::{Analyses, Analysis};
use crate::positions::range_of_bytes;
use crate::project::{Documents, Project};

/// A request's result, or why it has failed.
pub(crate) type Answer = Result<Value, String>;

/// A request about one file.
pub(crate) struct Question<'a> {
    pub(crate) params: &'a Value,
    pub(crate) project: Project,
    pub(crate) path: PathBuf,
    pub(crate) text: Rc<str>,
    /// Where the request's position is in the text.
    pub(crate) offset: usize,
    pub(crate) documents: &'a Documents,
    pub(crate) registry: &'a Rc<Registry>,
    pub(crate) analyses: &'a mut Analyses,
    /// What the user is to be told besides the answer.
    pub(crate) warning: Option<String>,
}

impl Question<'_> {
    fn analysis(&mut self) -> Rc<Analysis> {
        self.analyses.get(&self.project, self.documents, self.registry)
    }

    fn is_of_script(&self) -> bool {
        self.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("spell"))
    }

    /// The open files, with another text for this one.
    fn with_text(&self, text: &str) -> Documents {
        let mut documents = self.documents.clone();
        documents.insert(self.path.clone(), text.into());
        documents
    }
}

/// The function that answers `textDocument/` and then this.
pub(crate) fn answerer(method: &str) -> Option<fn(&mut Question<'_>) -> Answer> {
    Some(match method {
        "completion" => completion::complete,
        "signatureHelp" => signature::help,
        "hover" => hover::hover,
        "definition" => navigation::definition,
        "references" => navigation::references,
        "documentHighlight" => navigation::highlights,
        "documentSymbol" => symbols::outline,
        "inlayHint" => symbols::inlay_types,
        "codeAction" => fixes::quick_fixes,
        "prepareRename" => rename::prepare,
        "rename" => rename::rename,
        "formatting" => format,
        _ => return None,
    })
}

fn format(question: &mut Question<'_>) -> Answer {
    let old = &*question.text;
    let Some(new) = runewheel_lang::format(old).filter(|it| question.is_of_script() && it != old) else {
        return Ok(json!([]));
    };
    Ok(json!([{ "range": range_of_bytes(old, 0..old.len()), "newText": new }]))
}
