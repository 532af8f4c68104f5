// An asset streamer: it reads image files, decodes them with stb_image, and uploads them within the
// frame budget. The level is unloaded at each frame in turn, and nothing may be left behind.
#include "check.h"

#include <bobbin.hpp>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <random>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

constexpr int image_side = 64, image_count = 6;
constexpr size_t upload_slice = 4096; // bytes

using bytes = std::vector<unsigned char>;

// Stands in for memory on the GPU.
struct texture {
    std::string name;
    bytes pixels;
};

std::vector<std::weak_ptr<texture>> every_texture; // only to check that each is freed

bytes read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error(path + ": cannot be opened");
    return {std::istreambuf_iterator<char>(file), {}};
}

bytes decode(const bytes &file) {
    int width = 0, height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void *)> pixels(
        stbi_load_from_memory(file.data(), static_cast<int>(file.size()), &width, &height, nullptr,
                              STBI_rgb_alpha),
        stbi_image_free);
    if (!pixels)
        throw std::runtime_error("not an image");
    return {pixels.get(), pixels.get() + ptrdiff_t{STBI_rgb_alpha} * width * height};
}

std::shared_ptr<texture> upload(const std::string &name, const bytes &pixels) {
    auto uploaded = std::make_shared<texture>(texture{name, {}});
    every_texture.push_back(uploaded);
    for (size_t at = 0; at < pixels.size(); at += upload_slice) {
        bobbin::yield_if_over_budget();
        const size_t end = std::min(at + upload_slice, pixels.size());
        uploaded->pixels.insert(uploaded->pixels.end(), pixels.data() + at, pixels.data() + end);
    }
    return uploaded;
}

std::shared_ptr<texture> load(bobbin::pool &pool, const std::string &path) {
    const auto as_io = bobbin::options().name("read").blocking();
    const bytes file = pool.submit([&] { return read_file(path); }, as_io).get();
    const bytes pixels = pool.submit([&] { return decode(file); }).get();
    return upload(path, pixels);
}

using level = std::vector<std::shared_ptr<texture>>;

level load_level(bobbin::pool &pool, bobbin::loop &loop, const std::vector<std::string> &paths) {
    std::vector<bobbin::task<std::shared_ptr<texture>>> loads;
    loads.reserve(paths.size());
    for (const std::string &path : paths)
        loads.push_back(loop.start([&] { return load(pool, path); }));

    level textures;
    for (auto &each : loads) {
        try {
            textures.push_back(each.get());
        } catch (const std::runtime_error &) { // a stop is not caught here
            textures.push_back(nullptr);
        }
    }
    return textures;
}

bytes pattern(size_t seed) {
    bytes pixels(size_t{STBI_rgb_alpha} * image_side * image_side);
    for (size_t at = 0; at < pixels.size(); at++)
        pixels[at] = static_cast<unsigned char>(at * (seed + 1) / 7);
    return pixels;
}

// The images, then a damaged file, then a missing one.
std::vector<std::string> write_assets(const std::filesystem::path &folder) {
    std::vector<std::string> paths;
    for (size_t i = 0; i < image_count + 2; i++)
        paths.push_back((folder / (std::to_string(i) + ".png")).string());
    for (size_t i = 0; i < image_count; i++)
        CHECK(stbi_write_png(paths[i].c_str(), image_side, image_side, STBI_rgb_alpha,
                             pattern(i).data(), 0));
    std::ofstream(paths[image_count]) << "damaged";
    return paths;
}

// Plays at most so many frames, and says whether the level had loaded by then.
bool play(bobbin::pool &pool, bobbin::loop &loop, const std::vector<std::string> &paths,
          int frames) {
    bobbin::task<level> loading = loop.start([&] { return load_level(pool, loop, paths); });
    for (int frame = 0; frame < frames && !loading.done(); frame++) {
        loop.tick(1.0 / 60);
        std::this_thread::sleep_for(std::chrono::microseconds(200)); // the rest of the frame
    }
    if (!loading.done())
        return false; // `loading` cancels the loads, and waits until they have unwound

    const level textures = loading.get();
    for (size_t i = 0; i < paths.size(); i++)
        CHECK(i < image_count ? textures[i] && textures[i]->pixels == pattern(i) : !textures[i]);
    return true;
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): bobbin::stopped is thrown only inside a coroutine.
int main() try {
    const auto folder = std::filesystem::temp_directory_path() /
                        ("bobbin-streamer-" + std::to_string(std::random_device()()));
    CHECK(std::filesystem::create_directory(folder));
    const std::vector<std::string> paths = write_assets(folder);

    // An unload can come before anyone has taken a bad file's exception, which is then reported.
    bobbin_pool_options with_log{};
    with_log.on_error = [](void *, int, const char *message) {
        CHECK(strstr(message, "not an image") || strstr(message, "cannot be opened"));
    };
    bobbin::pool pool{with_log};
    bobbin_loop_options how{};
    how.frame_budget = 1e-9; // one slice a frame, so that an unload falls between any two
    bobbin::loop loop{pool, how};

    int frames = 0;
    for (; !play(pool, loop, paths, frames); frames++)
        CHECK(loop.count() == 0);
    for (const auto &each : every_texture)
        CHECK(each.expired());
    CHECK(frames > image_count && every_texture.size() > image_count);
    printf("unloaded at each of %d frames; all %zu textures were freed\n", frames,
           every_texture.size());
    std::filesystem::remove_all(folder);
    return 0;
} catch (const std::exception &exception) {
    fprintf(stderr, "streamer: %s\n", exception.what());
    return 1;
}
