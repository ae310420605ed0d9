//! The tool calls of a turn that have begun and not ended, and so what the turn can write.

use std::path::PathBuf;

use belay_agents::Tool;

#[derive(Default)]
pub struct Calls(Vec<Call>);

struct Call {
    tool: Tool,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Running,
    /// It waits for permission, as far as is known.
    Asking,
    /// The user has answered. No hook says whether they refused.
    Answered,
    /// Most likely it was interrupted or refused.
    Dropped,
}

impl Calls {
    pub fn begin(&mut self, tool: Tool) {
        self.0.push(Call { tool, stage: Stage::Running });
    }

    /// Gives its stage, if its beginning was heard.
    pub fn end(&mut self, tool: &Tool) -> Option<Stage> {
        self.find(tool).map(|at| self.0.remove(at).stage)
    }

    /// A question that names no tool repeats the last one, or is about the latest call.
    pub fn ask(&mut self, tool: Option<&Tool>) {
        let asked = match tool {
            Some(tool) => Some(self.find(tool).unwrap_or_else(|| {
                self.begin(Tool { files: Vec::new(), ..tool.clone() });
                self.0.len() - 1
            })),
            None if self.is_asking() => None,
            None => self.0.len().checked_sub(1),
        };
        asked.inspect(|&at| self.0[at].stage = Stage::Asking);
    }

    fn is_asking(&self) -> bool {
        self.0.iter().any(|call| call.stage == Stage::Asking)
    }

    /// Gives the files that the call which was asking is about to edit.
    pub fn answer(&mut self) -> Option<Vec<PathBuf>> {
        let call = self.0.iter_mut().find(|call| call.stage == Stage::Asking)?;
        call.stage = Stage::Answered;
        Some(call.tool.files.clone())
    }

    pub fn drop_those(&mut self, stages: &[Stage]) {
        let calls = self.0.iter_mut().filter(|call| stages.contains(&call.stage));
        calls.for_each(|call| call.stage = Stage::Dropped);
    }

    /// Whether a call that may write anywhere is at one of these stages.
    pub fn has_command(&self, stages: &[Stage]) -> bool {
        self.commands().any(|call| stages.contains(&call.stage))
    }

    pub fn only_copy(&self) -> bool {
        let mut commands = self.commands().filter(|call| call.stage != Stage::Dropped).peekable();
        commands.peek().is_some() && commands.all(|call| call.tool.only_copies)
    }

    fn commands(&self) -> impl Iterator<Item = &Call> {
        self.0.iter().filter(|call| call.tool.may_write_anywhere)
    }

    /// Not every report has an id, and another hook may have changed the arguments since the call began.
    fn find(&self, tool: &Tool) -> Option<usize> {
        let likeness = |call: &Call| match (&call.tool.id, &tool.id) {
            (Some(one), Some(other)) => (one == other).then_some((true, true, true)),
            _ => (call.tool.name == tool.name)
                .then(|| (false, call.tool.detail == tool.detail, call.stage != Stage::Dropped)),
        };
        let alike = self.0.iter().enumerate().filter_map(|(at, call)| Some((likeness(call)?, at)));
        alike.max().map(|(_, at)| at)
    }
}
