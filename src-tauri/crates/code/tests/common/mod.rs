use belay_code::{ChangedFile, Edit};
use belay_review::Lines;

/// With the review model's own hunks. An empty side is absent.
pub fn changed(path: &str, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> ChangedFile {
    let (old, new) = (old.as_ref().to_vec(), new.as_ref().to_vec());
    let edits = belay_review::diff(&Lines::new(old.clone()), &Lines::new(new.clone()));
    ChangedFile {
        old_path: (!old.is_empty()).then(|| path.into()),
        new_path: (!new.is_empty()).then(|| path.into()),
        edits: edits.into_iter().map(|edit| Edit { old: edit.old, new: edit.new }).collect(),
        old,
        new,
        is_marked_generated: false,
    }
}
