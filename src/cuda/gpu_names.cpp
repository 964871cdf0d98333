#include "cuda/gpu_names.h"

#include "cuda/architectures.h"
#include "support/collections.h"
#include "support/error.h"

namespace abicheck {
namespace {

struct Models {
  int capability;
  /// Best known first. A name in two rows was sold with two chips.
  std::string_view names;
};

constexpr Models models[] = {
    {10, "8800 GTX,8800,8800 Ultra,8800 GTS,C870,D870,S870,FX 4600,FX 5600"},
    {11,
     "9400M,8300 GS,8400 GS,8400M GS,8500 GT,8600 GT,8600 GTS,8600M GT,8800 GT,8800 GS,8800 GTS 512,9400 GT,9500 GT,"
     "9600 GT,9600M GT,9800 GT,9800 GTX,9800 GX2,GTS 250,GT 120,GT 130,FX 570,FX 1700,FX 3700,NVS 295"},
    {12, "GT 240,GeForce 210,GT 220,GT 330M,GT 320M,GT 240M,GeForce 310M,GeForce 320M"},
    {13, "GTX 280,GTX 260,GTX 275,GTX 285,GTX 295,C1060,S1070,M1060,FX 4800,FX 5800"},
    {20, "GTX 480,GTX 465,GTX 470,GTX 570,GTX 580,GTX 590,C2050,C2070,C2075,M2050,M2070,M2090,Quadro 4000,Quadro 5000,"
         "Quadro 6000"},
    {21, "GTX 460,GTS 450,GTX 550 Ti,GTX 560,GT 430,GT 440,GT 520,GT 610,GT 620,GT 630,GT 640,GT 730,GT 520M,GT 525M,"
         "GT 540M,GT 550M,GT 555M,GT 630M,GTX 560M,GTX 670M,Quadro 600,Quadro 2000,NVS 4200M"},
    {30, "GTX 680,GTX 650,GTX 660,GTX 670,GTX 690,GTX 760,GTX 770,GT 630,GT 640,GT 740,GT 640M,GT 650M,GT 740M,GT 750M,"
         "GTX 660M,GTX 680M,GTX 780M,GTX 860M,K10,K520,K600,K2000,K4000,K4200,K5000"},
    {32, "Jetson TK1,TK1"},
    {35,
     "K40,K20,K20X,K20m,K20c,K40m,K40c,K6000,GTX 780,GTX TITAN,TITAN Black,TITAN Z,GT 710,GT 720,GT 630,GT 640,GT 730,"
     "GT 740M,920M"},
    {37, "K80"},
    {50, "GTX 750,GTX 745,GTX 850M,GTX 860M,GTX 950M,GTX 960M,840M,930M,940M,940MX,MX110,MX130,K620,K1200,K2200,M10"},
    {52, "GTX 980,GTX 950,GTX 960,GTX 970,GTX 965M,GTX 970M,GTX 980M,GTX TITAN X,M4,M40,M60,M2000,M4000,M5000,M6000"},
    {53, "Jetson Nano,Jetson TX1,TX1,Tegra X1"},
    {60, "P100,GP100"},
    {61, "GTX 1080,GT 1030,GTX 1050,GTX 1060,GTX 1070,TITAN Xp,TITAN X,MX150,MX250,MX350,P4,P40,P400,P600,P620,P1000,"
         "P2000,P2200,P4000,P5000,P6000"},
    {62, "Jetson TX2,TX2,Tegra X2"},
    {70, "V100,V100S,TITAN V,GV100"},
    {72, "Xavier,Xavier NX"},
    {75, "T4,T4G,GTX 1630,GTX 1650,GTX 1660,RTX 2060,RTX 2070,RTX 2080,TITAN RTX,Quadro RTX 3000,Quadro RTX 4000,"
         "Quadro RTX 5000,Quadro RTX 6000,Quadro RTX 8000,RTX 8000,T400,T500,T600,T1000,T1200,T2000,MX450,MX550"},
    {80, "A100,A30,A800"},
    {86, "RTX 3090,RTX 2050,RTX 3050,RTX 3060,RTX 3070,RTX 3080,A2,A10,A10G,A16,A40,A400,A500,A1000,A2000,A3000,A4000,"
         "A4500,A5000,A5500,A6000,MX570"},
    {87, "Orin,Orin NX,Orin Nano"},
    {89, "RTX 4090,RTX 4050,RTX 4060,RTX 4070,RTX 4080,L2,L4,L20,L40,L40S,RTX 500 Ada,RTX 1000 Ada,RTX 2000 Ada,"
         "RTX 3000 Ada,RTX 3500 Ada,RTX 4000 Ada,RTX 4000 SFF Ada,RTX 4500 Ada,RTX 5000 Ada,RTX 5880 Ada,RTX 6000 Ada"},
    {90, "H100,H20,H200,H800,GH200"},
    {100, "B200,B100,GB200"},
    {103, "B300,GB300"},
    {107, "Rubin"},
    {110, "Thor,T4000,T5000"},
    {120,
     "RTX 5090,RTX 5050,RTX 5060,RTX 5070,RTX 5080,RTX PRO 500,RTX PRO 1000,RTX PRO 2000,RTX PRO 3000,RTX PRO 4000,"
     "RTX PRO 4500,RTX PRO 5000,RTX PRO 6000"},
    {121, "GB10,DGX Spark"},
};

/// Words around a model's name that do not change its chip.
constexpr std::string_view qualifiers =
    " nvidia geforce tesla quadro grid rtx jetson agx ti super d sxm pcie pci e gb g hbm nvl mig laptop mobile gpu "
    "with "
    "max q design generation blackwell server workstation edition pascal nvgpu developer kit dgxs ls ac ";

using Words = std::vector<std::string>;

/// "A100-SXM4" gives a, 100, sxm, 4: spacing and case then no longer matter.
Words wordsOf(std::string_view text) {
  Words words;
  char previous = ' ';
  for (const char c : lowercase(text)) {
    if ((isDigit(c) && !isDigit(previous)) || (isLetter(c) && !isLetter(previous)))
      words.emplace_back();
    if (isDigit(c) || isLetter(c))
      words.back() += c;
    previous = c;
  }
  return words;
}

bool namesModel(const Words& typed, const Words& model) {
  const auto found = std::ranges::search(typed, model);
  const auto isQualifier = [](const std::string& word) { return contains(qualifiers, " " + word + " "); };
  return !found.empty() && std::all_of(typed.begin(), found.begin(), isQualifier) &&
         std::all_of(found.end(), typed.end(),
                     [&](const std::string& word) { return isDigit(word[0]) || isQualifier(word); });
}

std::optional<Sm> parseCapability(std::string_view text) {
  std::string digits = lowercase(text);
  for (const std::string_view noise : {"+ptx", "-real", "-virtual", "compute", "sm", "_", "-", " "})
    digits = replaceAll(digits, noise, "");
  if (const std::size_t dot = digits.find('.');
      dot != std::string::npos && digits.find_last_of("0123456789") == dot + 1)
    digits.erase(dot, 1);
  return Sm::parse(digits);
}

} // namespace

Gpu parseGpu(std::string_view text) {
  text = trim(text);
  if (const auto sm = parseCapability(text); sm && sm->number < 200) {
    if (findArchitecture(sm->number) || isNewerThanTables(sm->number))
      return {sm->number};
    const Architecture* next =
        findIf(architectures(), [&](const Architecture& row) { return row.capability > sm->number; });
    throwUsage(format("no GPU has compute capability {}. Did you mean \"sm_{}\" or \"sm_{}\"?", sm->dotted(),
                      (next - 1)->capability, next->capability));
  }
  const Words typed = wordsOf(text);
  std::vector<std::string> known;
  std::vector<Gpu> matches;
  std::size_t longest = 0;
  for (const Models& row : models) {
    for (const std::string_view name : split(row.names, ",")) {
      known.emplace_back(name);
      const Words words = wordsOf(name);
      if (words.size() < longest || !namesModel(typed, words))
        continue;
      if (words.size() > longest)
        matches.clear();
      longest = words.size();
      matches.push_back({row.capability, std::string(words == typed ? name : text)});
    }
  }
  // "5090" is nearer in spelling to "K520" than to "RTX 5090".
  if (const std::string* whole =
          findIf(known, [&](const std::string& name) { return name.ends_with(format(" {}", text)); });
      whole && matches.empty())
    throwUsage(format("unknown GPU \"{}\". Did you mean \"{}\"?", text, *whole));
  if (matches.empty())
    throwUsage(format("unknown GPU \"{}\".{} A compute capability such as sm_86 always works: "
                      "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it.",
                      text, didYouMean(text, known)));
  if (matches.front().capability != matches.back().capability)
    throwUsage(format("\"{}\" was sold as {}: give its compute capability instead.", text,
                      listed(mapped(matches, [](const Gpu& gpu) { return Sm{gpu.capability}.str(); }))));
  return matches.front();
}

std::vector<Gpu> parseGpus(const std::vector<std::string>& texts) {
  std::vector<Gpu> gpus;
  for (const std::string& text : texts) {
    if (trim(text).empty())
      throwUsage("a GPU name is empty. Write \"none\" to check without one.");
    for (const std::string_view item : split(text, ",;\n")) {
      // Spaces separate capabilities ("8.0 9.0"), but belong to a name ("RTX 5090").
      std::vector<std::string_view> names = split(item, " \t\r");
      if (!std::ranges::all_of(names, [](std::string_view word) { return parseCapability(word).has_value(); }))
        names = {item};
      for (const std::string_view name : names)
        if (lowercase(trim(name)) != "none")
          appendUnique(gpus, parseGpu(name));
    }
  }
  return gpus;
}

std::string exampleGpu(int capability) {
  const Models* row = findIf(models, [&](const Models& candidate) { return candidate.capability == capability; });
  return row ? std::string(row->names.substr(0, row->names.find(','))) : "";
}

} // namespace abicheck
