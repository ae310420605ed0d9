//! Parses a text, afresh or from the tree of one that is mostly the same.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tree_sitter::{InputEdit, ParseOptions, ParseState, Parser, Tree};

use crate::languages::Language;

/// Ordinary code of the largest size parses in under a second. Recovery from errors can take minutes.
const MAX_PARSE_TIME: Duration = Duration::from_secs(5);

/// A text that is parsed when its tree is first asked for.
pub(super) struct LazyTree<'a> {
    language: &'static Language,
    bytes: &'a [u8],
    /// Another text, and the edits that turn it into this one, last first.
    base: Option<(Arc<LazyTree<'a>>, Vec<InputEdit>)>,
    tree: OnceLock<Option<Tree>>,
}

impl<'a> LazyTree<'a> {
    pub fn new(
        language: &'static Language,
        bytes: &'a [u8],
        base: Option<(Arc<LazyTree<'a>>, Vec<InputEdit>)>,
    ) -> Arc<Self> {
        Arc::new(Self { language, bytes, base, tree: OnceLock::new() })
    }

    pub fn get(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| self.parse()).as_ref()
    }

    fn parse(&self) -> Option<Tree> {
        let base = self.base.as_ref().and_then(|(base, edits)| {
            let mut tree = base.get()?.clone();
            edits.iter().for_each(|edit| tree.edit(edit));
            Some(tree)
        });
        let mut parser = Parser::new();
        parser.set_language(&self.language.grammar()).ok()?;
        let started = Instant::now();
        let mut progress = |_: &ParseState| {
            if started.elapsed() < MAX_PARSE_TIME {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let bytes = self.readable();
        let mut read = |at, _| bytes.get(at..).unwrap_or_default();
        parser.parse_with_options(&mut read, base.as_ref(), Some(options))
    }

    /// Rust's grammar takes the macro `try!` for a keyword, so it is shown another name of that length.
    fn readable(&self) -> Cow<'a, [u8]> {
        let mut bytes = Cow::Borrowed(self.bytes);
        if self.language.name == "rust" {
            for at in memchr::memmem::find_iter(self.bytes, "try!") {
                bytes.to_mut()[at + 2] = b'Y';
            }
        }
        bytes
    }
}
