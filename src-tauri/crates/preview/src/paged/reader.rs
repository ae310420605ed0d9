//! One open file: keeping up with it, and doing the passes a step at a time.

use std::time::{Duration, Instant};

use belay_protocol::compare::CompareOptions;
use belay_protocol::paging::{Page, PageProgress, PageTask, RowQuery, RowRequest};
use belay_protocol::{Error, ErrorCode, Result};

use super::content::{Content, ReadError, ReadResult};
use super::index::Index;
use super::levels::Levels;
use super::selection::Selection;
use super::shape::{SAMPLE_BYTES, Shape};
use super::{Change, order};
use crate::excerpt::{Source, unreadable};

/// A question waits for this much work, so that a small file or append is answered whole and at once.
pub const WORK_PER_QUESTION: Duration = Duration::from_millis(25);
const MIN_STEPS: usize = 16;
const ATTEMPTS: usize = 3;

/// It reads in this process, with no limit on memory or time. A [`Pager`](super::Pager) has one in a worker.
pub struct Reader {
    name: Vec<u8>,
    options: CompareOptions,
    pub(super) content: Content,
    pub(super) shape: Shape,
    pub(super) index: Index,
    pub(super) levels: Levels,
    pub(super) selection: Selection,
    halted: bool,
    /// What is known of the file no longer holds.
    is_stale: bool,
    readings: u64,
}

impl Reader {
    /// `name` decides the format.
    pub fn open(name: &[u8], source: Source, options: CompareOptions) -> Result<Self> {
        let mut reader = Self {
            name: name.into(),
            content: Content::new(source, crate::encoding(options.encoding.as_deref())?),
            options,
            shape: Shape::Binary,
            index: Index::default(),
            levels: Levels::default(),
            selection: Selection::default(),
            halted: false,
            is_stale: true,
            readings: 0,
        };
        reader.refresh()?;
        Ok(reader)
    }

    /// Takes in what has been written. Returns how often the file has had to be read from its start.
    pub fn refresh(&mut self) -> Result<u64> {
        self.retrying(Self::catch_up)?;
        Ok(self.readings)
    }

    pub fn page(&mut self, wanted: &RowRequest, change: Option<Change>) -> Result<Page> {
        super::page::check_count(wanted)?;
        self.halted = wanted.halted;
        let query = self.possible(&wanted.query);
        if query != self.selection.query {
            self.selection = Selection::new(query)?;
        }
        self.retrying(|reader| {
            let (began, mut steps) = (Instant::now(), 0);
            while (steps < MIN_STEPS || began.elapsed() < WORK_PER_QUESTION) && reader.step()? {
                steps += 1;
            }
            reader.answer(wanted, change)
        })?
    }

    /// Does a moment's work, and says whether there was any. An error is left for the next question to meet.
    pub fn work(&mut self) -> bool {
        !self.is_stale && self.step().unwrap_or(false)
    }

    /// What a pass still has to do, the query's first.
    pub(super) fn progress(&self) -> Option<PageProgress> {
        let is_counted = self.index.is_complete(&self.content);
        let is_behind = |row: &u64| *row < self.index.end.rows || !is_counted;
        let order = self.selection.order.as_ref();
        let (task, row) = match self.selection.next_row() {
            Some(row) if order.is_some_and(|it| !it.is_current) => (PageTask::Sorting, row),
            Some(row) if is_behind(&row) => (PageTask::Searching, row),
            _ if !is_counted => (PageTask::Counting, self.index.end.rows),
            _ => (PageTask::Levels, self.next_level()?),
        };
        let done = self.index.offset_of(row) as f64 / self.content.stamp.size.max(1) as f64;
        Some(PageProgress { task, done })
    }

    pub(super) fn unsortable(&self) -> Option<String> {
        order::why_unsortable(self.content.stamp.size, self.index.end.rows)
    }

    /// The query, less what this file cannot have.
    fn possible(&self, query: &RowQuery) -> RowQuery {
        let is_table = matches!(self.shape, Shape::Table(_));
        RowQuery {
            sort: query.sort.filter(|_| is_table && self.unsortable().is_none()),
            levels: if is_table { Vec::new() } else { query.levels.clone() },
            ..query.clone()
        }
    }

    fn retrying<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> ReadResult<T>) -> Result<T> {
        for _ in 0..ATTEMPTS {
            let ready = if self.is_stale { self.start_over() } else { Ok(()) };
            match ready.and_then(|()| attempt(self)) {
                Ok(value) => return Ok(value),
                Err(ReadError::Rewritten) => self.is_stale = true,
                Err(ReadError::Unreadable(cause)) => return Err(unreadable(&self.name, cause)),
            }
        }
        let name = String::from_utf8_lossy(&self.name);
        let message = format!("{name} is being rewritten faster than it can be read.");
        Err(Error::new(ErrorCode::Stale, message, "Try again in a moment."))
    }

    fn start_over(&mut self) -> ReadResult<()> {
        self.content.reopen()?;
        (self.shape, self.index) = Shape::detect(&self.name, &self.content, &self.options)?;
        self.levels = Levels::default();
        // The query has been accepted before.
        self.selection = Selection::new(self.possible(&self.selection.query)).unwrap_or_default();
        (self.is_stale, self.readings) = (false, self.readings + 1);
        Ok(())
    }

    fn catch_up(&mut self) -> ReadResult<()> {
        let (known, now) = (self.content.stamp, self.content.stamp_now()?);
        if now == known {
            return Ok(());
        }
        // While a file is short, more of it may change how it is to be read.
        if now.size <= known.size || known.size <= SAMPLE_BYTES + self.content.start {
            return self.start_over();
        }
        self.shape.check_head(&self.content)?;
        self.index.spot_check(&self.content)?;
        self.index.drop_last_block();
        self.levels.truncate(self.index.end.rows);
        self.selection.truncate(self.index.end.rows);
        self.content.stamp = now;
        Ok(())
    }

    fn next_level(&self) -> Option<u64> {
        let row = self.levels.known();
        (matches!(self.shape, Shape::Lines { .. }) && row < self.index.end.rows).then_some(row)
    }

    /// One block of whichever pass is most pressing. False when there is nothing to do.
    fn step(&mut self) -> ReadResult<bool> {
        let Self { content, index, .. } = self;
        let is_counted = index.is_complete(content);
        let lacks_level =
            |row| !self.selection.query.levels.is_empty() && self.levels.known() <= row;
        let to_select =
            self.selection.next_row().filter(|&row| !self.halted && row < index.end.rows);

        if let Some(row) = to_select.filter(|&row| !lacks_level(row)) {
            let block = index.block_with_row(row, content)?;
            self.selection.read(&block, &content.decode(&block.bytes).0, &self.shape, &self.levels);
        } else if !is_counted && to_select.is_none() {
            index.extend(content, &mut self.shape)?;
            if self.selection.order.is_some() && self.unsortable().is_some() {
                self.selection =
                    Selection::new(self.possible(&self.selection.query)).unwrap_or_default();
            }
        } else if let Some(row) = self.next_level() {
            let block = self.index.block_with_row(row, &self.content)?;
            self.levels.read(&self.content.decode(&block.bytes).0);
        } else if let (Some(order), Shape::Table(table)) = (&mut self.selection.order, &self.shape)
            && !order.is_current
            && !self.halted
        {
            order.sort(table.delimiter());
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
