//! What is mechanical in a review, and what to look at first. No list or diff waits for it.

mod analysis;
mod cache;
mod decide;
mod generated;
mod still_used;

use std::sync::Arc;

use belay_protocol::overview::{GetOverview, Overview};
use belay_review::{HunkId, Texts};
use belay_workspace::ScanMode;

use self::analysis::Subject;
pub use self::cache::Cache;
pub use self::decide::is_group_id;
use super::{Reviews, scope};
use crate::failure::Result;

impl Reviews {
    /// Without the names that went, of which there can be thousands.
    pub fn overview_for_client(&self, call: GetOverview) -> Result<Overview> {
        Ok(Overview { gone: Vec::new(), ..self.overview(call)? })
    }

    pub fn overview(&self, call: GetOverview) -> Result<Overview> {
        let (workspace, reviewer) = self.open(call.session)?;
        if call.scan == Some(true) {
            workspace.refresh(ScanMode::Full)?;
            self.overviews.forget_problems();
        }
        let scope = scope(call.scope, &reviewer);
        let overview = workspace.read_view(scope, |view, texts| {
            let subject = Subject::of((&workspace, &reviewer), view, texts)?;
            let overview = self.analyse(&subject, texts)?;
            if overview.gone.is_empty() {
                return Ok(overview);
            }
            let project = still_used::Project::after(&workspace, view, &overview);
            let key = HunkId::of((&subject, project.files()));
            self.overviews.get(key, || project.flag(&overview, texts))
        })?;
        Ok(Arc::unwrap_or_clone(overview))
    }

    /// All but the flags that need the rest of the project.
    fn analyse(&self, subject: &Subject, texts: &Texts) -> belay_workspace::Result<Arc<Overview>> {
        self.overviews.get(HunkId::of(subject), || subject.analyse(texts))
    }
}
