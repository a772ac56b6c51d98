// Runs flows in SimGrid and prints when each finishes, in seconds, one to a line.
//
// Standard input holds the number of links, then "bandwidth latency" for each; then the number of
// flows, and "start bytes hops" for each, followed by "link backward" for every hop.
// Each flow gets two hosts of its own, so that it can be given exactly that route.
#include <simgrid/s4u.hpp>

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

namespace s4u = simgrid::s4u;
using Links = std::vector<const s4u::SplitDuplexLink*>;

struct Flow {
  s4u::Host* from = nullptr;
  s4u::Host* to = nullptr;
  std::uint64_t bytes = 0;
  double start = 0;
  double finish = -1;
};

template <typename T> static T next() {
  T value{};
  std::cin >> value;
  return value;
}

static Links read_links(s4u::NetZone* zone) {
  Links links(next<std::size_t>());
  for (std::size_t i = 0; i < links.size(); i++) {
    auto* link = zone->create_split_duplex_link("link" + std::to_string(i), next<double>());
    link->set_latency(next<double>())->seal();
    links[i] = link;
  }
  return links;
}

static void read_flow(s4u::NetZone* zone, const Links& links, Flow& flow) {
  using Direction = s4u::LinkInRoute::Direction;
  flow.start = next<double>();
  flow.bytes = next<std::uint64_t>();
  std::vector<s4u::LinkInRoute> route;
  for (auto hops = next<int>(); hops > 0; hops--) {
    const auto* link = links.at(next<std::size_t>());
    route.emplace_back(link, next<bool>() ? Direction::DOWN : Direction::UP);
  }
  zone->add_route(flow.from->get_netpoint(), flow.to->get_netpoint(), nullptr, nullptr, route, false);
}

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  std::cin.exceptions(std::ios::failbit);
  std::cin >> std::boolalpha;

  // A full zone sizes its table at the first route, so all hosts must exist by then.
  auto* zone = s4u::create_full_zone("world");
  const Links links = read_links(zone);
  std::vector<Flow> flows(next<std::size_t>());
  for (std::size_t i = 0; i < flows.size(); i++) {
    flows[i].from = zone->create_host("from" + std::to_string(i), 1.0)->seal();
    flows[i].to = zone->create_host("to" + std::to_string(i), 1.0)->seal();
  }
  for (Flow& flow : flows) {
    read_flow(zone, links, flow);
  }
  zone->seal();

  for (Flow& flow : flows) {
    s4u::Actor::create("sender", flow.from, [&flow] {
      s4u::this_actor::sleep_until(flow.start);
      s4u::Comm::sendto(flow.from, flow.to, flow.bytes);
      flow.finish = s4u::Engine::get_clock();
    });
  }
  engine.run();
  for (const Flow& flow : flows) {
    std::cout << std::setprecision(17) << flow.finish << '\n';
  }
}
