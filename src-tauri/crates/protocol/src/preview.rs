use crate::OsText;
use crate::sessions::SessionId;

crate::wire_types! {
    #[derive(Default)]
    pub struct PreviewOptions {
        /// Rows or lines.
        pub limit: Option<u32>,
        pub encoding: Option<String>,
    }

    pub struct Preview {
        pub truncated: bool,
    }

    /// A workspace file as it is now or, if it has been deleted, as the baseline has it.
    pub struct PreviewFile {
        pub session: SessionId,
        pub path: OsText,
        pub options: PreviewOptions,
    }
}
