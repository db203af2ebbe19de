#include "core/protocol/frame.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "core/support/paths.h"
#include "core/support/process.h"

namespace kl::protocol {
namespace {

constexpr std::string_view magic = "\x7FKLW";
constexpr std::uint32_t longest_text = 128 << 20;

struct Header {
  std::array<char, 4> magic;
  Kind kind;
  std::uint32_t server;
  std::uint32_t timeout_ms;
  std::uint32_t text_bytes;
  std::uint32_t payload_bytes;
};

}  // namespace

std::string greeting_text() {
  return std::string(lab_version()) + " (protocol " + std::to_string(version) + ")";
}

std::string encode_frame(const Frame& frame) {
  Header header{{},
                frame.kind,
                frame.server,
                frame.timeout_ms,
                static_cast<std::uint32_t>(frame.text.size()),
                static_cast<std::uint32_t>(frame.payload.size())};
  magic.copy(header.magic.data(), magic.size());
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + frame.text + frame.payload;
}

bool send_frame(int descriptor, const Frame& frame, const std::function<bool()>& keep_waiting) {
  const std::string bytes = encode_frame(frame);
  for (std::string_view rest = bytes; !rest.empty();) {
    ssize_t count = ::send(descriptor, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    // Only an agent started by sshd or srun writes to a pipe, and it has nothing else to do meanwhile.
    if (count < 0 && errno == ENOTSOCK) count = ::write(descriptor, rest.data(), rest.size());
    if (count >= 0) {
      rest.remove_prefix(count);
      continue;
    }
    if ((errno != EAGAIN && errno != EINTR) || (keep_waiting && !keep_waiting())) return false;
    pollfd writable{descriptor, POLLOUT, 0};
    ::poll(&writable, 1, 50);
  }
  return true;
}

std::optional<Frame> FrameReader::next() {
  if (!magic.starts_with(std::string_view(buffer_).substr(0, magic.size())))
    throw Garbled("it sent bytes that are no message");
  Header header{};
  if (buffer_.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, buffer_.data(), sizeof header);
  if (header.kind > Kind::reset || header.text_bytes > longest_text || header.payload_bytes > piece_bytes) {
    throw Garbled("it sent a message of an impossible kind or size");
  }
  const std::size_t size = sizeof header + header.text_bytes + header.payload_bytes;
  if (buffer_.size() < size) return std::nullopt;
  Frame frame{header.kind, buffer_.substr(sizeof header, header.text_bytes),
              buffer_.substr(sizeof header + header.text_bytes, header.payload_bytes), header.server,
              header.timeout_ms};
  buffer_.erase(0, size);
  return frame;
}

bool FrameReader::skip_to_frame() {
  const std::size_t start = buffer_.find(magic);
  buffer_.erase(0,
                start != std::string::npos ? start : buffer_.size() - std::min(buffer_.size(), magic.size()));
  return start != std::string::npos;
}

std::optional<Frame> FrameReader::receive(int descriptor) {
  while (true) {
    if (std::optional<Frame> frame = next()) return frame;
    pollfd readable{descriptor, POLLIN, 0};
    ::poll(&readable, 1, -1);
    if (!read_available(descriptor, buffer_)) return std::nullopt;
  }
}

}  // namespace kl::protocol
