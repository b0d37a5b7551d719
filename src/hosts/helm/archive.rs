//! The files of a packed chart, as Helm's `LoadArchiveFiles` reads them.

use std::io::Read;

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;

pub struct PackedFile {
    /// The path from the chart's directory.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Unpacks into memory, and takes each byte from `room`. Links are left out.
pub fn unpack(packed: &[u8], room: &mut u64) -> Result<Vec<PackedFile>> {
    let mut archive = tar::Archive::new(GzDecoder::new(packed).take(*room));
    let files = regular_files(&mut archive);

    *room = archive.into_inner().limit();
    ensure!(*room > 0, "it is too large");
    files
}

fn regular_files(archive: &mut tar::Archive<impl Read>) -> Result<Vec<PackedFile>> {
    let mut files = Vec::new();
    for entry in archive.entries()? {
        let mut entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }

        // The first part is the chart's directory.
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let parts = path.split(['/', '\\']).skip(1);
        let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
        if parts.is_empty() {
            continue;
        }
        ensure!(!parts.contains(&".."), "a file lies outside the chart");

        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        files.push(PackedFile {
            name: parts.join("/"),
            bytes,
        });
    }
    Ok(files)
}
