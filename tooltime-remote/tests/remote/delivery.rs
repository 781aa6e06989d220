//! The request, and what each kind of receiver costs.

use std::io::Write;
use std::sync::{Arc, Mutex, RwLock};
use std::thread;
use std::time::Duration;

use testkit::http::{ClosedPort, Server, eventually, respond};
use tooltime_remote::{Sender, Token};

use crate::tasks::{at, example};
use crate::{FAILED, deliver, settings, settled};

const SHORT: Duration = Duration::from_millis(300);

#[test]
fn a_task_is_one_post_with_only_the_specified_headers() {
    let receiver = Server::answering(202);
    let token = Token::parse(" to-ken/9==\n").unwrap();
    assert_eq!(
        deliver(settings(&receiver.url("/v1/a%20b")).token(token)),
        None
    );

    let [mut request] = receiver.requests().try_into().unwrap();
    assert_eq!(
        (request.method.as_str(), request.path.as_str()),
        ("POST", "/v1/a%20b")
    );
    request.headers.sort();
    assert_eq!(
        Vec::from_iter(
            request
                .headers
                .iter()
                .map(|(name, value)| format!("{name}: {value}"))
        ),
        [
            "authorization: Bearer to-ken/9==",
            &format!("content-length: {}", request.body.len()),
            "content-type: application/json",
            &format!("host: 127.0.0.1:{}", receiver.port),
            "user-agent: pi-tooltime/1.0.0",
        ]
    );
    assert!(!request.json().to_string().contains("to-ken"));
}

#[test]
fn a_blank_token_sends_no_authorization() {
    let receiver = Server::answering(202);
    deliver(settings(&receiver.url("/")).token(Token::parse("  ").unwrap()));
    assert_eq!(receiver.requests()[0].header("authorization"), None);
}

#[test]
fn any_2xx_is_success() {
    for status in [200, 202, 204, 299] {
        assert_eq!(
            deliver(settings(&Server::answering(status).url("/"))),
            None,
            "{status}"
        );
    }
}

#[test]
fn an_interim_response_is_not_the_answer() {
    let receiver = Server::start(|_, stream| {
        stream.write_all(b"HTTP/1.1 100 -\r\n\r\nHTTP/1.1 103 -\r\nLink: </>\r\n\r\n")?;
        respond(stream, 202, "", "")
    });
    assert_eq!(deliver(settings(&receiver.url("/"))), None);
}

#[test]
fn an_error_keeps_only_its_status_code_and_is_not_retried() {
    for status in [304, 401, 429, 500, 503] {
        let receiver = Server::start(move |request, stream| {
            respond(
                stream,
                status,
                "Retry-After: 0\r\n",
                &format!("{} {:?}", request.path, request.headers),
            )
        });
        let error =
            deliver(settings(&receiver.url("/private")).token(Token::parse("private").unwrap()));
        assert_eq!(error, Some(format!("HTTP {status}")));
        assert_eq!(receiver.requests().len(), 1);
    }
}

#[test]
fn a_redirect_fails_and_its_target_gets_nothing() {
    let target = Server::answering(202);
    for status in [301, 302, 303, 307, 308] {
        let location = format!("Location: {}\r\n", target.url("/"));
        let receiver = Server::start(move |_, stream| respond(stream, status, &location, ""));
        assert_eq!(
            deliver(settings(&receiver.url("/"))).as_deref(),
            FAILED,
            "{status}"
        );
        assert_eq!(
            (receiver.requests().len(), target.requests().len()),
            (1, 0),
            "{status}"
        );
    }
}

#[test]
fn a_refused_connection_fails_without_naming_the_path() {
    let closed = ClosedPort::reserve();
    assert_eq!(
        deliver(settings(&format!(
            "http://127.0.0.1:{}/private",
            closed.port
        )))
        .as_deref(),
        FAILED
    );
}

#[test]
fn an_answer_that_is_missing_or_not_http_fails_and_is_not_retried() {
    for answer in ["", "hello\r\n\r\n", "HTTP/1.1 202 Accep"] {
        let receiver = Server::start(move |_, stream| stream.write_all(answer.as_bytes()));
        assert_eq!(
            deliver(settings(&receiver.url("/"))).as_deref(),
            FAILED,
            "{answer}"
        );
        assert_eq!(receiver.requests().len(), 1);
    }
}

#[test]
fn a_receiver_that_never_answers_times_out() {
    let receiver = Server::silent();
    assert_eq!(
        deliver(settings(&receiver.url("/")).timeout(SHORT)).as_deref(),
        FAILED
    );
}

/// A receiver that writes `start`, and then `more` for as long as the client stays.
fn endless(start: &'static str, more: &'static str) -> Server {
    Server::start(move |_, stream| {
        stream.write_all(start.as_bytes())?;
        loop {
            thread::sleep(SHORT / 10);
            stream.write_all(more.as_bytes())?;
        }
    })
}

#[test]
fn the_timeout_is_for_the_whole_request_and_not_for_each_read() {
    let receiver = endless("HTTP/1.1 202 -\r\nSlow: ", "a");
    assert_eq!(
        deliver(settings(&receiver.url("/")).timeout(SHORT)).as_deref(),
        FAILED
    );
}

#[test]
fn an_endless_response_body_is_not_read() {
    let receiver = endless(
        "HTTP/1.1 200 -\r\nTransfer-Encoding: chunked\r\n\r\n",
        "4\r\nmore\r\n",
    );
    assert_eq!(deliver(settings(&receiver.url("/"))), None);
}

#[test]
fn of_ten_tasks_a_slow_receiver_gets_eight() {
    let gate = Arc::new(RwLock::new(()));
    let closed = gate.write().unwrap();
    let waiting = Arc::clone(&gate);
    let receiver = Server::start(move |_, stream| {
        drop(waiting.read());
        respond(stream, 202, "", "")
    });
    let sender = Sender::new(settings(&receiver.url("/"))).unwrap();
    let counts = || {
        (
            sender.status().pending,
            sender.status().dropped,
            sender.status().latest_error,
        )
    };

    // Each of these returns though no request has an answer.
    (0..10).for_each(|task| sender.send(&example(), at(task)));
    eventually("eight requests are open at once", || {
        receiver.requests().len() == 8
    });
    assert_eq!(counts(), (8, 2, None));

    drop(closed);
    sender.flush();
    assert_eq!(counts(), (0, 2, None));

    // The two were not queued, and the places are free again.
    sender.send(&example(), at(10));
    sender.flush();
    let mut sent = Vec::from_iter(
        receiver
            .requests()
            .iter()
            .map(|request| request.json()["sentAt"].to_string()),
    );
    sent.sort();
    assert_eq!(
        sent,
        [0, 1, 2, 3, 4, 5, 6, 7, 10].map(|task| format!("\"{}\"", at(task)))
    );
}

#[test]
fn flush_waits_for_the_answer() {
    let receiver = Server::start(|_, stream| {
        thread::sleep(SHORT);
        respond(stream, 503, "", "")
    });
    let sender = Sender::new(settings(&receiver.url("/"))).unwrap();
    sender.send(&example(), at(0));
    sender.flush();
    assert_eq!(sender.status().latest_error.as_deref(), Some("HTTP 503"));
}

#[test]
fn failures_free_their_places_and_the_latest_outlives_a_success() {
    let statuses = Mutex::new([500; 9].into_iter().chain([503, 202]));
    let receiver = Server::start(move |_, stream| {
        respond(stream, statuses.lock().unwrap().next().unwrap(), "", "")
    });
    let sender = Sender::new(settings(&receiver.url("/"))).unwrap();
    for task in 0..11 {
        sender.send(&example(), at(task));
        assert_eq!(settled(&sender).dropped, 0);
    }
    assert_eq!(receiver.requests().len(), 11);
    assert_eq!(sender.status().latest_error.as_deref(), Some("HTTP 503"));
}

#[test]
fn loopback_never_goes_through_a_proxy() {
    let (receiver, proxy) = (Server::answering(202), Server::answering(502));
    assert_eq!(
        deliver(settings(&receiver.url("/")).proxy(Some(&proxy.url("")), None)),
        None
    );
    assert_eq!((receiver.requests().len(), proxy.requests().len()), (1, 0));
}
