//! Reads the raw format of git's diffs, as `-z` gives it.

use belay_review::RelPath;

use crate::{Delta, Object};

pub(crate) struct Record<'a> {
    pub path: &'a [u8],
    /// Set for a rename.
    pub old_path: Option<&'a [u8]>,
    pub object: Delta<Option<Object>>,
    /// Such as `M`, or `U` for a conflict.
    pub status: char,
}

/// Takes one record, if `rest` starts with one.
pub(crate) fn take_record<'a>(rest: &mut &'a [u8]) -> Option<Record<'a>> {
    *rest = rest.strip_prefix(b":")?;
    let words: Vec<_> = str::from_utf8(take_field(rest)).ok()?.split(' ').collect();
    let [old_mode, mode, old_id, id, status] = words[..] else { return None };
    let object = Delta { before: Object::parse(old_mode, old_id), after: Object::parse(mode, id) };
    let status = status.chars().next()?;
    let old_path = (status == 'R').then(|| take_field(rest));
    Some(Record { path: take_field(rest), old_path, object, status })
}

pub(crate) fn take_field<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let field = rest.split(|&byte| byte == 0).next().unwrap_or_default();
    *rest = rest.get(field.len() + 1..).unwrap_or_default();
    field
}

/// Takes the records up to the next field that starts none.
pub(crate) fn take_records<'a>(rest: &mut &'a [u8]) -> impl Iterator<Item = (RelPath, Record<'a>)> {
    std::iter::from_fn(|| take_record(rest)).filter_map(|it| Some((RelPath::new(it.path)?, it)))
}
