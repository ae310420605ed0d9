//! Lets SQLite read a database that has no name: an open file, or bytes. It can write nothing, and open nothing else.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::sync::Once;

use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};
use rusqlite::{Connection, OpenFlags};

use crate::data::Data;

const NAME: &CStr = c"belay";

/// The connection comes first, so that it is closed before its bytes go.
pub struct Opened<'a> {
    pub connection: Connection,
    _data: std::rc::Rc<Data<'a>>,
}

#[repr(C)]
struct File {
    base: sqlite3_file,
    data: *const Data<'static>,
}

pub fn open(data: Data<'_>) -> rusqlite::Result<Opened<'_>> {
    static REGISTERED: Once = Once::new();
    // SAFETY: SQLite always has a default VFS, whose clock and randomness are kept. The copy lives for ever.
    REGISTERED.call_once(|| unsafe {
        let vfs = sqlite3_vfs {
            szOsFile: size_of::<File>() as c_int,
            zName: NAME.as_ptr(),
            xOpen: Some(open_file),
            xFullPathname: Some(same_name),
            ..*ffi::sqlite3_vfs_find(std::ptr::null())
        };
        ffi::sqlite3_vfs_register(Box::leak(Box::new(vfs)), 0);
    });
    let data = std::rc::Rc::new(data);
    // The name is the address of the bytes. As immutable, the database is not locked and has no log looked for.
    let name = format!("file:{}?immutable=1", std::rc::Rc::as_ptr(&data).expose_provenance());
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Opened { connection: Connection::open_with_flags_and_vfs(name, flags, NAME)?, _data: data })
}

static METHODS: sqlite3_io_methods = sqlite3_io_methods {
    iVersion: 1,
    xClose: Some(nothing),
    xRead: Some(read),
    xFileSize: Some(size),
    xLock: Some(no_lock),
    xUnlock: Some(no_lock),
    xFileControl: Some(no_control),
    xSectorSize: Some(nothing),
    xDeviceCharacteristics: Some(nothing),
    // SAFETY: the rest are optional functions, for which zero is none. They serve only writing and logs.
    ..unsafe { std::mem::zeroed() }
};

unsafe extern "C" fn same_name(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    room: c_int,
    full: *mut c_char,
) -> c_int {
    // SAFETY: SQLite passes a string and a buffer of `room` bytes.
    unsafe { ffi::sqlite3_snprintf(room, full, c"%s".as_ptr(), name) };
    ffi::SQLITE_OK
}

unsafe extern "C" fn open_file(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    _: *mut c_int,
) -> c_int {
    // SAFETY: only `open` names a main database here, and `file` has the room that the VFS asked for.
    unsafe {
        (*file).pMethods = std::ptr::null();
        let name = (flags & ffi::SQLITE_OPEN_MAIN_DB != 0 && !name.is_null())
            .then(|| CStr::from_ptr(name));
        let Some(address) = name.and_then(|name| name.to_str().ok()?.parse().ok()) else {
            return ffi::SQLITE_CANTOPEN;
        };
        let data = std::ptr::with_exposed_provenance(address);
        file.cast::<File>().write(File { base: sqlite3_file { pMethods: &METHODS }, data });
    }
    ffi::SQLITE_OK
}

unsafe extern "C" fn read(
    file: *mut sqlite3_file,
    buffer: *mut c_void,
    length: c_int,
    offset: i64,
) -> c_int {
    // SAFETY: `open_file` made the file, whose bytes outlive the connection. The buffer has `length` bytes.
    let (data, buffer) = unsafe {
        buffer.write_bytes(0, length as usize);
        (
            &*(*file.cast::<File>()).data,
            std::slice::from_raw_parts_mut(buffer.cast(), length as usize),
        )
    };
    match data.read_at(buffer, offset as u64) {
        Ok(count) if count == buffer.len() => ffi::SQLITE_OK,
        Ok(_) => ffi::SQLITE_IOERR_SHORT_READ,
        Err(_) => ffi::SQLITE_IOERR_READ,
    }
}

unsafe extern "C" fn size(file: *mut sqlite3_file, size: *mut i64) -> c_int {
    // SAFETY: as in `read`.
    unsafe { *size = (*(*file.cast::<File>()).data).size() as i64 };
    ffi::SQLITE_OK
}

extern "C" fn nothing(_: *mut sqlite3_file) -> c_int {
    0
}

extern "C" fn no_lock(_: *mut sqlite3_file, _: c_int) -> c_int {
    ffi::SQLITE_OK
}

extern "C" fn no_control(_: *mut sqlite3_file, _: c_int, _: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}
