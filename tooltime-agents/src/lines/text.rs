//! Opens a file as UTF-8 text.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// The text of a regular file. A `.zst` is unpacked, and UTF-16 is known by its byte order mark.
pub fn open_text(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = open_regular(path)?;
    let bytes: Box<dyn Read> = if is_compressed(path) {
        Box::new(Unpacked {
            file: BufReader::new(file),
            frame: FrameDecoder::new(),
            in_frame: false,
        })
    } else {
        Box::new(file)
    };
    Ok(Box::new(
        DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes),
    ))
}

/// The start of a file's text, up to this many bytes.
pub fn head_of(path: &Path, bytes: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    open_text(path)?.take(bytes).read_to_end(&mut head)?;
    Ok(head)
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

pub(crate) fn open_regular(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    // Opening a named pipe would wait for a writer. The flag means nothing to a regular file.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// All the frames of a Zstandard file. The library's own reader stops after the first.
struct Unpacked {
    file: BufReader<File>,
    frame: FrameDecoder,
    in_frame: bool,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |_| io::Error::other("it is cut short or damaged, or not in the Zstandard format");
        loop {
            if !self.in_frame {
                if self.file.fill_buf()?.is_empty() {
                    return Ok(0);
                }
                self.frame.reset(&mut self.file).map_err(damaged)?;
                self.in_frame = true;
            }
            while self.frame.can_collect() == 0 && !self.frame.is_finished() {
                self.frame
                    .decode_blocks(&mut self.file, BlockDecodingStrategy::UptoBlocks(1))
                    .map_err(damaged)?;
            }
            if self.frame.can_collect() > 0 {
                return self.frame.read(buffer);
            }
            self.in_frame = false;
        }
    }
}
