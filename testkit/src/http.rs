//! A small HTTP server on loopback that keeps every request.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    pub fn read(stream: impl Read) -> io::Result<Self> {
        let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
        while !head.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut head)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let header = |header: &httparse::Header<'_>| {
            (
                header.name.to_lowercase(),
                String::from_utf8_lossy(header.value).into(),
            )
        };
        let mut request = Self {
            method: parsed.method.unwrap_or_default().into(),
            path: parsed.path.unwrap_or_default().into(),
            headers: parsed.headers.iter().map(header).collect(),
            body: Vec::new(),
        };
        let length = request
            .header("content-length")
            .and_then(|length| length.parse().ok())
            .unwrap_or(0);
        reader.take(length).read_to_end(&mut request.body)?;
        Ok(request)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).expect("the body is JSON")
    }
}

/// Stops listening when dropped.
pub struct Server {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
}

impl Server {
    /// Calls `answer` for each request, on a thread of its own.
    pub fn start(
        answer: impl Fn(&Request, &mut TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::over(|stream| stream, answer)
    }

    /// The same, with each connection wrapped first, as TLS needs.
    pub fn over<S: Read + Send + 'static>(
        wrap: impl Fn(TcpStream) -> S + Send + 'static,
        answer: impl Fn(&Request, &mut S) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let server = Self {
            port: listener.local_addr().unwrap().port(),
            requests: Arc::default(),
            stopped: Arc::default(),
        };
        let (answer, requests, stopped) = (
            Arc::new(answer),
            server.requests.clone(),
            server.stopped.clone(),
        );
        thread::spawn(move || {
            for stream in listener
                .incoming()
                .flatten()
                .take_while(|_| !stopped.load(Ordering::SeqCst))
            {
                let (mut stream, answer, requests) =
                    (wrap(stream), answer.clone(), requests.clone());
                thread::spawn(move || {
                    let request = Request::read(&mut stream)?;
                    requests.lock().unwrap().push(request.clone());
                    answer(&request, &mut stream)
                });
            }
        });
        server
    }

    /// Answers every request with this status.
    pub fn answering(status: u16) -> Self {
        Self::start(move |_, stream| respond(stream, status, "", ""))
    }

    /// Takes every request, and says nothing until the client gives up.
    pub fn silent() -> Self {
        Self::start(|_, stream| stream.read(&mut [0]).map(drop))
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the accepting thread.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

/// A loopback port that refuses connections. It is one end of a connection, so no other test can take it.
pub struct ClosedPort {
    pub port: u16,
    _held: (TcpListener, TcpStream),
}

impl ClosedPort {
    pub fn reserve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Self {
            port: stream.local_addr().unwrap().port(),
            _held: (listener, stream),
        }
    }
}

/// Waits for something that another thread does. Its half minute is only a guard against hangs.
#[track_caller]
pub fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let start = Instant::now();
    while !happened() {
        assert!(
            start.elapsed() < Duration::from_secs(30),
            "still waiting until {what}"
        );
        thread::sleep(Duration::from_millis(5));
    }
}

/// Writes a whole response. Each of `headers` ends with CRLF.
pub fn respond(stream: &mut impl Write, status: u16, headers: &str, body: &str) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n",
        body.len()
    );
    stream.write_all((head + body).as_bytes())
}
