#include "tests/sim/report/browser.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <chrono>

#include "isa/support/error.h"

namespace portent::test {

Browser::Browser() {
  std::array<int, 2> ends{};
  check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "a socket pair can be made");
  socket_ = ends[0];
  const timeval patience{.tv_sec = 120};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  // Chromium reads commands from descriptor 3 and answers on 4.
  Command command{
      .arguments = {"bash", "-c", R"(exec "$@" 4>&"$0" 3<&"$0")", std::to_string(ends[1]),
                    require_program("chromium", "chromium"), "--headless", "--remote-debugging-pipe",
                    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
                    "--disable-component-update", "--disable-sync", "--window-size=1280,900",
                    "--user-data-dir=" + (folder_.path() / "profile").string(), "about:blank"},
      .time_limit = std::chrono::seconds(30),
      .inherited_descriptors = {ends[1]}};
  if (geteuid() == 0) command.arguments.emplace_back("--no-sandbox");
  process_ = std::make_unique<Process>(command);
  close(ends[1]);

  const Json target = call("Target.createTarget", {{"url", "about:blank"}});
  session_ =
      call("Target.attachToTarget", {{"targetId", target["targetId"]}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page", "Runtime", "Log", "Network"}) call(std::string(domain) + ".enable");
  call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
}

// Chromium leaves when its pipe closes.
Browser::~Browser() {
  close(socket_);
  process_->wait();
}

void Browser::open(std::string_view html) {
  url_ = "file://" + folder_.write(fmt::format("page{}.html", last_call_), html).string();
  loaded_ = false;
  call("Page.navigate", {{"url", url_}});
  while (!loaded_) note(receive());
}

Json Browser::evaluate(const std::string& expression) {
  const Json reply =
      call("Runtime.evaluate", {{"expression", expression}, {"returnByValue", true}, {"awaitPromise", true}});
  if (reply.contains("exceptionDetails")) throw Error(expression + ": " + dump(reply["result"]));
  return reply["result"].value("value", Json());
}

std::vector<std::string> Browser::texts(const std::string& selector) {
  return evaluate(
      fmt::format("[...document.querySelectorAll({})].map((found) => found.textContent)", dump(selector)));
}

void Browser::click(const std::string& selector) {
  Json event = point_at(selector);
  event["button"] = "left";
  event["clickCount"] = 1;
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    event["type"] = type;
    call("Input.dispatchMouseEvent", event);
  }
}

void Browser::press(const std::string& key) {
  constexpr int tab_code = 9;
  for (const char* type : {"rawKeyDown", "keyUp"})
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", key == "Tab" ? tab_code : 0}});
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

void Browser::settle() {
  evaluate("new Promise((resume) => requestAnimationFrame(() => requestAnimationFrame(resume)))");
}

void Browser::reload() {
  loaded_ = false;
  // From the page itself: the browser may not yet have heard of its latest address.
  evaluate("void setTimeout(() => location.reload())");
  while (!loaded_) note(receive());
}

void Browser::set_width(unsigned pixels) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", pixels}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
}

void Browser::set_colour_scheme(const std::string& scheme) {
  call("Emulation.setEmulatedMedia",
       {{"features", Json::array({{{"name", "prefers-color-scheme"}, {"value", scheme}}})}});
}

Json Browser::point_at(const std::string& selector) {
  Json event = evaluate(fmt::format(R"((async () => {{
    const element = document.querySelector({});
    element.scrollIntoView({{ block: "center" }});
    await new Promise((resume) => requestAnimationFrame(() => requestAnimationFrame(resume)));
    const box = element.getBoundingClientRect();
    return {{ type: "mouseMoved", x: box.x + box.width / 2, y: box.y + box.height / 2 }};
  }})())",
                                    dump(selector)));
  call("Input.dispatchMouseEvent", event);
  return event;
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++last_call_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = dump(request, false);
  send(socket_, text.c_str(), text.size() + 1, MSG_NOSIGNAL);
  for (Json message = receive();; message = receive()) {
    if (!message.contains("id")) {
      note(message);
    } else if (message.contains("error")) {
      throw Error(method + ": " + dump(message["error"]));
    } else {
      return message["result"];
    }
  }
}

/// Messages end with a zero byte.
Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(socket_, buffer.data(), buffer.size());
    if (size <= 0) throw Error("Chromium does not answer");
    unread_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  const std::size_t end = unread_.find('\0');
  Json message = Json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  return message;
}

void Browser::note(const Json& event) {
  const std::string method = event.value("method", "");
  loaded_ |= method == "Page.loadEventFired";
  if (method == "Page.javascriptDialogOpening")
    throw Error("the page ran a script of the user's: " + dump(event));
  if (method == "Network.requestWillBeSent") {
    const std::string url = event["params"]["request"]["url"];
    if (url != url_ && !url.starts_with("data:")) complaints_.push_back("request for " + url);
  } else if (method == "Runtime.exceptionThrown" || method == "Runtime.consoleAPICalled" ||
             method == "Log.entryAdded") {
    complaints_.push_back(dump(event["params"]));
  }
}

}  // namespace portent::test
